"""The index: the training rows' sketches laid out leaf by leaf, and which leaves to visit."""

from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..parallel import Stop, each, in_chunks
from .metrics import CHEBYSHEV, L1
from .rows import Rows
from .simd import LANES
from .sketch import Sketcher, as_panels, sketch_all
from .tree import Tree, build_tree


class Leaves(NamedTuple):
    sketcher: Sketcher
    tree: Tree
    panels: np.ndarray  # (leaves, pairs of columns, LANES)
    sizes: np.ndarray  # (leaves, levels, LANES)
    boxes: np.ndarray  # (2, columns, leaves): the least and greatest of each coarsest sketch


def build_leaves(sketcher: Sketcher, train: Rows, stop: Stop) -> Leaves:
    sketches, sizes = sketch_all(sketcher, train, stop)
    width = sketcher.edges[:2][-1]
    [tree] = each(lambda width: build_tree(sketches, width), [width], stop)
    count = len(tree.splits)
    leaves = Leaves(
        sketcher,
        tree,
        np.empty((count, sketches.shape[1] // 2, LANES), np.int32),
        np.empty((count, sizes.shape[1], LANES), np.int32),
        np.empty((2, width, count), np.int16),
    )

    def lay_out(part: slice) -> None:
        # The last leaf is filled up with repeats of its last row.
        places = np.arange(part.start * LANES, min(part.stop, count) * LANES)
        rows = tree.order.take(places, mode="clip")
        chosen = sketches.take(rows, axis=0)
        leaves.panels[part] = as_panels(chosen)
        leaves.sizes[part] = (
            sizes.take(rows, axis=0).reshape(-1, LANES, sizes.shape[1]).swapaxes(1, 2)
        )
        coarse = np.ascontiguousarray(chosen[:, :width].reshape(-1, LANES, width).swapaxes(0, 1))
        leaves.boxes[:, :, part] = coarse.min(axis=0).T, coarse.max(axis=0).T

    if width:
        in_chunks(lay_out, count, 1024, stop)
    return leaves


def plan_route(
    leaves: Leaves, sketches: np.ndarray, sizes: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    """The leaves that some query of a block might need, the nearest to the block first."""
    _, width, count = leaves.boxes.shape
    if not width:
        return np.arange(count)
    coarse = sketches[:, :width]
    box = np.array([coarse.min(axis=0), coarse.max(axis=0), coarse.mean(axis=0)], np.int32)
    gaps, remoteness = np.zeros((2, count))
    _compare_boxes(leaves.sketcher.grid.kind, leaves.boxes, box, gaps, remoteness)
    route = np.flatnonzero(gaps <= np.add(limits[0], sizes[:, 0], dtype=np.int64).max())
    return route[np.argsort(remoteness[route])]


@kernel
def _compare_boxes(
    kind: int, boxes: np.ndarray, box: np.ndarray, gaps: np.ndarray, remoteness: np.ndarray
) -> None:
    """The least distance from `box` to each leaf's box, and how far apart their middles are."""
    for column in range(boxes.shape[1]):
        least, greatest, middle = box[0, column], box[1, column], box[2, column]
        for leaf in range(len(gaps)):
            low, high = float(boxes[0, column, leaf]), float(boxes[1, column, leaf])
            gap = max(low - greatest, least - high, 0.0)
            if kind == CHEBYSHEV:
                gaps[leaf] = max(gaps[leaf], 2 * gap)
            else:
                gaps[leaf] += gap if kind == L1 else gap * gap
            remoteness[leaf] += ((low + high) / 2 - middle) ** 2
