"""Rounding rows to int16 so that no distance grows by more than a known amount.

A row x becomes `round(clamp(scale * (x - centre)))`. The clamp moves a point to the nearest point
of a ball (for L2) or a box (for L1 and Chebyshev) of radius RADIUS, and that never moves two points
apart. Outliers and far-off queries therefore loosen their own bounds, and break none.

Rounding moves each coordinate by at most 1/2. The steps before it, in float64 and then one in
float32, have a relative error under (d + 8) * 2**-53 + 2**-24 on values of at most RADIUS: under
0.003 for any d up to 10**9. The centre is subtracted first, so a large common offset adds no error.
Two rows' differences thus gain less than 1.01 in each of d coordinates, and by the triangle
inequality, in the p-norm:

    |grid(x) - grid(y)|  <=  scale * |x - y|  +  1.01 * d ** (1 / p)
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiled import helper, kernel
from .distances import dot
from .metrics import CHEBYSHEV, COSINE, L1, L2, Metric
from .rows import Rows

# Differences fit in int16, and L2's (2 * RADIUS) ** 2 in int32 with room for the rounding.
RADIUS = 16000.0
# The L1 distance of two grid points stays in int32 up to this many coordinates.
MAX_COLUMNS = 65536


class Grid(NamedTuple):
    kind: int
    centre: np.ndarray
    scale: float


def fit_grid(metric: Metric, rows: Rows) -> Grid:
    sample = rows.sample(min(128, 2**20 // rows.values.shape[1] + 1))
    values = sample.values.astype(np.float64)
    if metric.kind == COSINE:
        values /= np.sqrt(np.where(sample.squares > 0, sample.squares, 1))[:, None]
    centre = np.median(values[:15], axis=0)
    return Grid(metric.kind, centre, fitting_scale(values - centre, metric.norm))


def rounding_slack(columns: int, norm: float) -> float:
    return float(1.01 * columns ** (1 / norm))


def fitting_scale(centred: np.ndarray, norm: float) -> float:
    """A scale at which nearly all of a centred sample, less any wild outliers, is unclamped."""
    radii = np.linalg.norm(centred, ord=2 if norm == 2 else np.inf, axis=1)
    radius = min(radii.max(), 4 * np.quantile(radii, 0.9))
    # The floor keeps what underflows in a square (below 1e-150) far smaller than one grid step.
    return RADIUS / max(1.2 * float(radius), 1e-96)


@kernel
def snap(kind: int, centred: np.ndarray, scale: float, out: np.ndarray) -> int:
    """Write a centred float64 row's grid point to `out`, and return its size (see `sketch.py`)."""
    if kind in (L2, COSINE):
        scale = min(scale, RADIUS / math.sqrt(dot(centred, centred)))
    for i in range(len(centred)):
        value = np.float32(scale * centred[i])  # twice as many fit in a register
        out[i] = np.int32(np.rint(min(max(value, np.float32(-RADIUS)), np.float32(RADIUS))))
    size = np.int32(0)
    if kind == L1:
        for i in range(len(centred)):
            size = np.int32(size + out[i])
    elif kind != CHEBYSHEV:
        for i in range(len(centred)):
            size = np.int32(size + np.int32(out[i]) * np.int32(out[i]))
    return int(size)


@helper
def to_grid(grid: Grid, rows: Rows, i: int, scratch: np.ndarray, out: np.ndarray) -> int:
    """Write the grid point of row `i` to `out`, and return its size."""
    row, weight = rows.values[i], 1.0
    if grid.kind == COSINE and rows.squares[i] > 0:
        weight = 1 / math.sqrt(rows.squares[i])  # cosine is L2 between unit vectors
    for j in range(len(row)):
        scratch[j] = weight * row[j] - grid.centre[j]
    return snap(grid.kind, scratch[: len(row)], grid.scale, out)


@kernel
def all_to_grid(grid: Grid, rows: Rows, scratch: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        to_grid(grid, rows, i, scratch, out[i])
