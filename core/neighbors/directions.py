"""Which few directions say the most about a distance: one function for each kind of norm.

Each takes a centred float32 sample (rows, d) and some widths, and returns a (d, width) matrix for
each. A poor choice only makes the search slower. `sketch.py` measures how much a matrix can stretch
a distance, so its bounds hold for any matrix.
"""

import numpy as np


def principal(sample: np.ndarray, widths: list[int]) -> list[np.ndarray]:
    """For L2: the directions of most variance, by two rounds of subspace iteration."""
    mixes = np.random.default_rng(0).standard_normal((len(sample), max(widths)), np.float32)
    for _ in range(2):
        basis = (sample.T @ mixes).astype(np.float64)
        variances, turn = np.linalg.eigh(basis.T @ basis)
        # The floor sends directions that the sample lacks to zero instead of inflating rounding.
        lengths = np.sqrt(np.maximum(variances, variances[-1] * 1e-12 + 1e-30))
        basis = (basis @ (turn / lengths)[:, ::-1]).astype(np.float32)
        mixes = sample @ basis
    return [basis[:, :width] for width in widths]


def group_sums(sample: np.ndarray, widths: list[int]) -> list[np.ndarray]:
    """For L1: sums over groups of coordinates that move together, such as patches of an image.

    A sum keeps all of the distance where the differences within its group have one sign.
    The groups come from k-means on the coordinates, by correlation.
    """
    spread = np.abs(sample).mean(axis=0, dtype=np.float64) + 1e-9
    columns = sample[:384]
    columns = columns / (np.linalg.norm(columns, axis=0) + np.float32(1e-9))
    matrices = []
    for width in widths:
        seeds = np.random.default_rng(0).choice(len(spread), width, False, spread / spread.sum())
        centres = columns[:, seeds]
        for _ in range(3):
            members = np.eye(width, dtype=np.float32)[(columns.T @ centres).argmax(axis=1)]
            centres = columns @ (members * spread[:, None].astype(np.float32))
            centres /= np.linalg.norm(centres, axis=0) + np.float32(1e-9)
        matrices.append(members)
    return matrices


def liveliest(sample: np.ndarray, widths: list[int]) -> list[np.ndarray]:
    """For Chebyshev: single coordinates, the most varied one of each group that moves together."""
    spread = sample.std(axis=0)
    matrices = []
    for members in group_sums(sample, widths):
        matrix = np.zeros_like(members)
        matrix[(members * spread[:, None]).argmax(axis=0), np.arange(members.shape[1])] = 1
        matrices.append(matrix)
    return matrices
