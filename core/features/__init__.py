"""What a classifier is given of an image: a row of numbers."""

import math
from collections.abc import Callable

import numpy as np


def pixels(images: np.ndarray) -> np.ndarray:
    """The pixels in reading order: still uint8, and not copied."""
    return images.reshape(len(images), math.prod(images.shape[1:]))


FEATURES: dict[str, Callable[[np.ndarray], np.ndarray]] = {"pixels": pixels}
