"""A linear classifier's weights, and its reasons for a score, laid out as images."""

from dataclasses import dataclass

import numpy as np

from ..features import FEATURES, hog, pictures, pixels
from ..features.scaling import Scaling
from ..linear.weights import Weights


@dataclass(frozen=True, eq=False)
class Layout:
    """Where in an image each of the classifier's numbers comes from."""

    features: str
    scaling: Scaling
    shape: tuple[int, ...]

    @property
    def kind(self) -> str:
        feature = FEATURES[self.features]
        pixelwise = feature.spatial or feature.extract is pixels
        return "pixel" if pixelwise else "cell" if self.features.startswith("hog") else "number"

    def _by_cell(self, values: np.ndarray) -> np.ndarray:
        """HOG's fine blocks, which come first in a row, added up into (rows, columns, bins)."""
        cells = hog.cells(np.zeros((1, *self.shape), np.uint8), hog.FINE)[0].astype(float)
        tall, wide = np.minimum(cells.shape[:2], 2)
        rows, columns = cells.shape[0] - tall + 1, cells.shape[1] - wide + 1
        blocks = values[: rows * columns * tall * wide * hog.BINS].reshape(
            rows, columns, tall, wide, -1
        )
        for y, x in np.ndindex(tall, wide):
            cells[y : y + rows, x : x + columns] += blocks[:, :, y, x]
        return cells

    def template(self, w: np.ndarray) -> np.ndarray:
        """One class's weights, as uint8 pixels."""
        if self.kind == "cell":
            return pictures.strokes(self._by_cell(w).clip(min=0))
        if self.kind == "number":
            return pictures.signed(pictures.as_square(w))
        image = (w if self.scaling.directions is None else self.scaling.directions @ w).reshape(
            self.shape
        )
        return pictures.stretched(image) if image.ndim == 3 else pictures.signed(image)

    def evidence(self, weights: Weights, extracted: np.ndarray, label: int) -> np.ndarray:
        """What each part of an image adds to a class's score, beyond what the mean image gets."""
        if self.scaling.directions is None:
            values = weights.evidence(self.scaling(extracted[None])[0], label)
        else:  # the same sum, taken apart by pixel instead of by component
            values = (extracted - self.scaling.mean) * (self.scaling.directions @ weights.w[label])
        if self.kind == "number":
            return pictures.as_square(values)
        parts = (
            self._by_cell(values) if self.kind == "cell" else values.reshape(*self.shape[:2], -1)
        )
        return parts.sum(axis=2)
