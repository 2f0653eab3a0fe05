"""Checking a caller's array once, and putting it in the one form that the kernels take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..parallel import Stop, in_passes
from .distances import squared_lengths

_LONGEST = 1e150  # of a row: the square of the distance between two of them fits in float64


class Rows(NamedTuple):
    values: np.ndarray  # (n, d) uint8, float32 or float64; contiguous and read-only
    squares: np.ndarray  # (n,) each row's squared length, where cosine needs it

    def take(self, chosen: np.ndarray | slice) -> "Rows":
        return Rows(read_only(self.values[chosen]), read_only(self.squares[chosen]))

    def sample(self, count: int) -> "Rows":
        total = len(self.values)
        return self.take(np.random.default_rng(0).choice(total, min(count, total), replace=False))


def read_only(array: np.ndarray) -> np.ndarray:
    """A contiguous read-only view. Numba would compile once more for each other kind of array."""
    view = np.require(array, requirements=["C", "A", "E"]).view()
    view.flags.writeable = False
    return view


def _exact_dtype(array: np.ndarray, name: str) -> type:
    """The narrowest of the kernels' types that holds every value as it is."""
    if array.dtype.kind == "f":
        return np.float32 if array.itemsize <= 4 else np.float64
    if array.dtype in (np.uint8, np.bool_) or array.size == 0:
        return np.uint8
    low, high = int(array.min()), int(array.max())
    if max(-low, high) > 2**52:
        raise InputError(
            f"{name} holds integers from {low} to {high}, but their differences are exact only "
            "within ±2**52. Subtract their common offset first."
        )
    if low >= 0 and high <= 255:
        return np.uint8
    return np.float32 if max(-low, high) <= 2**24 else np.float64


def as_rows(data: ArrayLike, name: str, need_squares: bool, stop: Stop) -> Rows:
    """Check that `data` is a table of finite numbers. Usual arrays are not copied."""
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise InputError(f"The rows of {name} must all have the same length.") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not values of type {array.dtype}.")
    if array.ndim != 2 or array.shape[1] == 0:
        raise InputError(
            f"{name} must be a 2-D array with one row of numbers for each item, but its shape is "
            f"{array.shape}. Flatten images with reshape(len(images), -1), and wrap a single "
            "item as [item]."
        )
    values = read_only(array.astype(_exact_dtype(array, name), order="C", copy=False))
    squares = np.zeros(len(values))
    if need_squares or values.dtype != np.uint8:
        count, columns = values.shape
        in_passes(lambda part: squared_lengths(values[part], squares[part]), count, columns, stop)
        # NaN fails every comparison, so this one test finds NaN, infinity and overflow.
        for row in np.flatnonzero(~(squares < _LONGEST**2))[:1]:
            column = np.abs(values[row]).argmax()
            value = "NaN" if np.isnan(values[row, column]) else f"{values[row, column]:g}"
            raise InputError(
                f"{name} holds {value} in row {row}, column {column}. Distances need finite "
                f"numbers, and rows shorter than {_LONGEST:g}."
            )
    return Rows(values, read_only(squares))
