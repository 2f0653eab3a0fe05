"""A case small enough to follow by hand: 5 × 5 × 3 images, and three classes."""

from typing import NamedTuple

import numpy as np

from .losses import LOSSES, log_probabilities
from .weights import Weights

CLASSES = ("red bar", "green post", "blue cross")
SHAPE = (5, 5, 3)


class Example(NamedTuple):
    image: np.ndarray  # of whole numbers from 0 to 9
    weights: Weights
    scores: np.ndarray
    probabilities: np.ndarray
    losses: dict[str, float]


def _figures() -> np.ndarray:
    figures = np.zeros((len(CLASSES), *SHAPE))
    figures[0, 2, :, 0] = figures[1, :, 2, 1] = 1
    figures[2, :, :, 2] = np.maximum(np.eye(5), np.eye(5)[::-1])
    return figures


def worked_example(label: int) -> Example:
    """A speckled image of this class, and weights set by hand to look for each class's figure."""
    random, figures = np.random.default_rng(label), _figures()
    image = (figures[label] * random.integers(4, 7, SHAPE) + random.integers(0, 4, SHAPE)).astype(
        np.uint8
    )
    w = (0.3 * figures - 0.1 * figures.sum(axis=0)).reshape(len(CLASSES), -1)
    weights = Weights(w.round(1), np.array([0.5, 0.5, -1.0]), np.zeros(w.shape[1]))
    scores = weights.scores(image.reshape(1, -1))
    losses = {name: loss(scores, np.array([label]))[0] for name, loss in LOSSES.items()}
    return Example(image, weights, scores[0], np.exp(log_probabilities(scores))[0], losses)
