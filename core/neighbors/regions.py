"""Which class k-NN gives each spot of the plane."""

import numpy as np

from .search import NeighborIndex
from .voting import WEIGHTINGS, winners_by_k


def decision_maps(
    points: np.ndarray, labels: np.ndarray, metric: str, max_k: int, extent: float, side: int
) -> dict[str, np.ndarray]:
    """For each weighting, uint8 (max_k, side, side) classes: one search serves every k.

    The map covers -extent to extent on both axes. Row 0 is the bottom and column 0 the left.
    """
    index = NeighborIndex(points, metric)
    ticks = ((np.arange(side) + 0.5) / side * 2 - 1) * extent
    maps = {weights: np.empty((max_k, side, side), np.uint8) for weights in WEIGHTINGS}
    for first in range(0, side, 32):  # a strip at a time, to keep the neighbour table small
        strip = slice(first, first + 32)
        spots = np.stack(np.meshgrid(ticks, ticks[strip]), axis=-1).reshape(-1, 2)
        distances, indices, _ = index.search(spots, max_k)
        for weights, classes in maps.items():
            winners = winners_by_k(labels[indices], distances, weights)
            classes[:, strip] = winners.T.reshape(max_k, -1, side)
    return maps
