"""The index: the training rows' sketches laid out leaf by leaf, and which leaves to visit."""

from typing import Any, NamedTuple

import numpy as np

from ..compiled import helper, kernel
from ..parallel import Stop, each, in_chunks
from .metrics import CHEBYSHEV, L1
from .rows import Rows
from .simd import LANES
from .sketch import Sketcher, as_panels, sketch_all
from .tree import Tree, build_tree


class Leaves(NamedTuple):
    sketcher: Sketcher
    tree: Tree
    panels: np.ndarray  # (pairs of columns, LANES): level by level, and in each leaf by leaf
    sizes: np.ndarray  # (levels, leaves, LANES)
    boxes: np.ndarray  # (2, columns, leaves): the least and greatest of each coarsest sketch


@helper
def panel_span(leaves: Leaves, level: int, leaf: int) -> tuple[int, int]:
    edges = leaves.sketcher.edges
    pairs = (edges[level + 1] - edges[level]) // 2
    start = edges[level] // 2 * len(leaves.tree.splits) + leaf * pairs
    return start, start + pairs


def build_leaves(sketcher: Sketcher, train: Rows, stop: Stop) -> Leaves:
    sketches, sizes = sketch_all(sketcher, train, stop)
    edges, width = sketcher.edges, sketcher.edges[:2][-1]
    [tree] = each(lambda width: build_tree(sketches, width), [width], stop)
    count = len(tree.splits)
    leaves = Leaves(
        sketcher,
        tree,
        np.empty((count * edges[-1] // 2, LANES), np.int32),
        np.empty((len(edges) - 1, count, LANES), np.int32),
        np.empty((2, width, count), np.int16),
    )

    def lay_out(part: slice) -> None:
        # The last leaf is filled up with repeats of its last row.
        places = np.arange(part.start * LANES, min(part.stop, count) * LANES)
        rows = tree.order.take(places, mode="clip")
        chosen = sketches.take(rows, axis=0)
        for level, panels in enumerate(np.split(leaves.panels, count * edges[1:-1] // 2)):
            columns = chosen[:, edges[level] : edges[level + 1]]
            panels.reshape(count, -1, LANES)[part] = as_panels(columns)
            leaves.sizes[level, part] = sizes[rows, level].reshape(-1, LANES)
        coarse = np.ascontiguousarray(chosen[:, :width].reshape(-1, LANES, width).swapaxes(0, 1))
        leaves.boxes[:, :, part] = coarse.min(axis=0).T, coarse.max(axis=0).T

    if width:
        in_chunks(lay_out, count, 1024, stop)
    return leaves


def plan_route(leaves: Leaves, coarse: np.ndarray, reaches: np.ndarray) -> np.ndarray:
    """The leaves that some query of a block might need, the nearest to the block first.

    `coarse` is the queries' coarsest sketches, one to a column, and `reaches` their limits.
    """
    if not len(coarse):
        return np.arange(len(leaves.tree.splits))
    gaps, remoteness = np.zeros((2, len(leaves.tree.splits)))
    box = np.array([coarse.min(axis=1), coarse.max(axis=1), coarse.mean(axis=1)])
    _compare_boxes(leaves.sketcher.grid.kind, leaves.boxes, box, gaps, remoteness)
    route = np.flatnonzero(gaps <= reaches.max())
    return route[np.argsort(remoteness[route])]


@helper
def _with_gap(kind: int, total: Any, gap: Any) -> Any:
    """Add one coordinate's gap to a distance, in the form that `sketch.py` gives."""
    return max(total, 2 * gap) if kind == CHEBYSHEV else total + (gap if kind == L1 else gap * gap)


@kernel
def _compare_boxes(
    kind: int, boxes: np.ndarray, box: np.ndarray, gaps: np.ndarray, remoteness: np.ndarray
) -> None:
    """The least distance from the queries' box to each leaf's, and how far apart they lie."""
    for column in range(boxes.shape[1]):
        least, greatest, middle = box[0, column], box[1, column], box[2, column]
        for leaf in range(len(gaps)):
            low, high = float(boxes[0, column, leaf]), float(boxes[1, column, leaf])
            gaps[leaf] = _with_gap(kind, gaps[leaf], max(low - greatest, least - high, 0.0))
            remoteness[leaf] += ((low + high) / 2 - middle) ** 2


@kernel
def box_distances(
    kind: int, boxes: np.ndarray, leaf: int, coarse: np.ndarray, out: np.ndarray
) -> None:
    """The least distance from each query to the leaf's box. The casts keep the vectors narrow."""
    for i in range(len(out)):
        out[i] = 0
    for column in range(len(coarse)):
        low, high, values = boxes[0, column, leaf], boxes[1, column, leaf], coarse[column]
        for i in range(len(out)):
            gap = max(np.int16(low - values[i]), np.int16(values[i] - high), np.int16(0))
            out[i] = _with_gap(kind, out[i], gap)
