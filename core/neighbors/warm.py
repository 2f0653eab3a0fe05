"""Compiling the search before anyone waits for it."""

import numpy as np

from .search import NeighborIndex
from .voting import winners_by_k


def warm_up() -> None:
    """Search tiny arrays of bytes and floats, which compiles the kernels or loads them."""
    for dtype in (np.uint8, np.float64, np.float32):
        rows = np.eye(64, dtype=dtype)
        index = NeighborIndex(rows, "cosine")
        index.prepare()
        distances, indices, _ = index.search(rows, 1)
        winners_by_k(indices, distances, "uniform")
