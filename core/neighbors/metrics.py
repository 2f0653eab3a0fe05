"""The table of distances. Widgets, command-line choices and tests all read it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from . import directions, textbook

# The numbers by which compiled code tells the metrics apart.
L1, L2, CHEBYSHEV, COSINE = range(4)


@dataclass(frozen=True)
class Described:
    title: str
    meaning: str


@dataclass(frozen=True)
class Metric(Described):
    textbook: textbook.Distance
    kind: int  # its branch in `distances.measure`
    norm: float  # the p of the p-norm that bounds it: 1, 2 or infinity
    directions: Callable[[np.ndarray, list[int]], list[np.ndarray]]
    widths: tuple[int, ...]  # the lengths of its sketches, coarse to fine


METRICS = {
    "l1": Metric(
        "L1", "the sum of the absolute differences",
        textbook.l1, L1, 1, directions.group_sums, (16, 112),
    ),
    "l2": Metric(
        "L2", "the straight-line distance",
        textbook.l2, L2, 2, directions.principal, (16, 112),
    ),
    "cosine": Metric(
        "Cosine", "one minus the cosine of the angle, which ignores overall brightness",
        textbook.cosine, COSINE, 2, directions.principal, (16, 112),
    ),
    "chebyshev": Metric(
        "Chebyshev", "the largest single difference",
        textbook.chebyshev, CHEBYSHEV, np.inf, directions.liveliest, (16, 112),
    ),
}  # fmt: skip

# The distances between images: those above, and one that needs to know where each pixel lies.
DEFORMATION = "deformation"
DISTANCES: dict[str, Described] = {
    **METRICS,
    DEFORMATION: Described(
        "Deformation", "lets each pixel move a little to find its match; re-ranks a shortlist"
    ),
}


def plain_metric(metric: str) -> str:
    """The metric itself, or L2 in place of one that can't take any rows."""
    return metric if metric in METRICS else "l2"
