"""What a classifier is given of an image: a row of numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import scaling


def pixels(images: np.ndarray) -> np.ndarray:
    """The pixels in reading order: still uint8, and not copied."""
    return images.reshape(len(images), math.prod(images.shape[1:]))


@dataclass(frozen=True)
class Feature:
    meaning: str
    extract: Callable[[np.ndarray], np.ndarray]  # from images to rows, each image on its own
    fit: Callable[[np.ndarray], scaling.Scaling] | None = None  # learns from training rows only

    def fitted(self, train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """The last step, from extracted rows to the classifier's, as these training rows set it."""
        return self.fit(train) if self.fit else np.asarray


FEATURES = {
    "pixels": Feature("the values as they are", pixels),
    "centred": Feature("less the mean training image", pixels, scaling.centring),
    "standardised": Feature(
        "each pixel with mean 0 and deviation 1", pixels, scaling.standardising
    ),
    "pca": Feature(
        f"the {scaling.COMPONENTS} directions of most variance", pixels, scaling.principal
    ),
}
