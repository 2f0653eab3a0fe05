"""What the readers of array files share: checking images and labels, and joining the parts."""

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image

from ...errors import InputError
from ...memory import require_room
from ..dataset import PART_NAMES, Dataset
from ..images import opaque

MAX_BYTES = 32 * 2**30  # of a dataset's pixels


def check_size(count: int, what: str, images: int = 0, in_memory: bool = True) -> None:
    """Refuse `count` bytes if they are too many. `images` is how many they make up, if known."""
    if count > MAX_BYTES:
        raise InputError(
            f"{what} would take {count >> 30:,} GiB, over the limit of {MAX_BYTES >> 30} GiB."
        )
    if in_memory and count:
        require_room(what, *((images, count / images) if images else (count // 10**6, 1e6, "MB")))


def in_natural_order(names: Iterable[str]) -> tuple[str, ...]:
    """The distinct names, sorted as a person would: 2 before 10, and a beside A."""

    def key(name: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name

    return tuple(sorted(set(names), key=key))


def number_labels(
    labels: np.ndarray, names: Sequence[str] = ()
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Class numbers and class names for labels of any type. `names` names whole-number labels."""
    values, numbers = np.unique(labels, return_inverse=True)
    if len(names) and values.dtype.kind in "iu":
        if values[0] < 0 or values[-1] >= len(names):
            raise InputError(
                f"The labels run from {values[0]} to {values[-1]}, "
                f"but {len(names)} classes are named."
            )
        return numbers, tuple(names[value] for value in values)
    texts = values.astype(str).tolist()
    classes = in_natural_order(texts)
    places = {name: place for place, name in enumerate(classes)}
    return np.array([places[text] for text in texts])[numbers], classes


def join_parts(
    name: str, parts: dict[int, tuple[np.ndarray, np.ndarray]], names: Sequence[str] = ()
) -> Dataset:
    """One dataset from each part's uint8 images and labels."""
    for part, (images, labels) in parts.items():
        if len(images) != len(labels):
            raise InputError(
                f"There are {len(images):,} {PART_NAMES[part]} images but {len(labels):,} labels."
            )
    parts = {part: parts[part] for part in sorted(parts) if parts[part][0].size}
    if not parts:
        raise InputError(f"{name} holds no images.")
    shapes = {PART_NAMES[part]: images.shape[1:] for part, (images, _) in parts.items()}
    if len(set(shapes.values())) > 1:
        raise InputError(f"The parts' images differ in shape: {shapes}.")
    images, labels = (np.concatenate(arrays) for arrays in zip(*parts.values(), strict=True))
    numbers, classes = number_labels(labels, names)
    sizes = [len(labels) for _, labels in parts.values()]
    return Dataset(name, images, numbers, classes, np.repeat(np.array(list(parts), np.int8), sizes))


def as_bytes(arrays: list[np.ndarray], source: str) -> list[np.ndarray]:
    """Pixel values as uint8, on one scale for all the arrays so that the parts stay comparable."""
    if all(array.dtype == np.uint8 for array in arrays):
        return arrays
    if any(array.dtype.kind not in "biuf" for array in arrays):
        raise InputError(f"The images in {source} are not numbers.")
    ends = np.array(
        [(array.min(), array.max()) for array in arrays if array.size] or [(0, 0)], float
    )
    low, high = ends.min(), ends.max()
    if not np.isfinite([low, high]).all():
        raise InputError(f"The images in {source} hold NaN or infinity.")
    # Resizing floats overshoots black and white a little, which is no reason for another scale.
    spare = 0.15 if any(array.dtype.kind == "f" for array in arrays) else 0
    for white in 1, 255, 4095, 65535:
        if low >= -min(spare * white, spare * high) and high <= (1 + spare) * white:
            low, high = 0, white
            break
    converted = [np.empty(array.shape, np.uint8) for array in arrays]
    for array, out in zip(arrays, converted, strict=True):
        for first in range(0, len(array), 1024):
            part = slice(first, first + 1024)
            out[part] = np.rint((array[part] - np.float64(low)) * (255 / ((high - low) or 1))).clip(
                0, 255
            )
    return converted


def as_images(array: np.ndarray, source: str) -> np.ndarray:
    """Shape uint8 rows, or channels first or last, as (n, height, width[, 3])."""
    if array.ndim == 2:
        array = _unflattened(array, source)
    if array.ndim == 4 and array.shape[3] not in (1, 3, 4) and array.shape[1] in (1, 3, 4):
        array = array.transpose(0, 2, 3, 1)
    if array.ndim == 3:
        return array
    if array.ndim != 4 or array.shape[3] not in (1, 3, 4):
        raise InputError(
            f"{source} has the shape {array.shape}, which is not a stack of grey or colour "
            "images. Volumes and videos can't be classified here."
        )
    if array.shape[3] == 4:
        return np.array([opaque(Image.fromarray(image)) for image in array], np.uint8)
    return array[..., 0] if array.shape[3] == 1 else array


def _unflattened(rows: np.ndarray, source: str) -> np.ndarray:
    count, length = rows.shape
    side = math.isqrt(length)
    if side**2 == length:
        return rows.reshape(count, side, side)
    side = math.isqrt(length // 3)
    if 3 * side**2 != length:
        raise InputError(
            f"{source} has {length:,} pixel values for each image, which make no square image in "
            "grey (side × side) or colour (3 × side × side)."
        )
    # Colour is stored pixel by pixel, or plane by plane as in CIFAR. The right reading is smoother.
    readings = (
        rows.reshape(count, side, side, 3),
        rows.reshape(count, 3, side, side).transpose(0, 2, 3, 1),
    )

    def roughness(images: np.ndarray) -> float:
        return float(
            sum(np.abs(np.diff(images[:200].astype(int), axis=axis)).sum() for axis in (1, 2))
        )

    return min(readings, key=roughness)
