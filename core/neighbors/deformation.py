"""The image deformation distance (Keysers, Deselaers, Gollan and Ney, 2007).

Two writers never put a stroke on quite the same pixels. So each pixel of the query may look a
little way around its own place in the other image, and pays only for the best match that it finds.
Matches are between 3 × 3 patches of edges, which stops a pixel from settling for any like grey.

This is too slow to measure for every pair, so it re-ranks a shortlist: the images that are nearest
by L2 between blurred maps of their edges. It is the one search here that can miss a true neighbour.
Nor is it symmetric.
"""

import math

import numpy as np

from ..compiled import helper, kernel
from ..errors import InputError
from ..memory import require_room
from ..parallel import Stop, in_chunks, single_threaded_blas
from .search import Found, NeighborIndex, checked_k

SHORTLIST = 200
REACH = 2  # how many pixels each may move, along either axis
MOVING_COST = 50  # for each squared pixel of that move
# An edge is a vector no longer than this, so a patch costs at most about 9 × (2 × 41)², which
# fits in 16 bits. The processor can then handle 16 pixels at a time.
_LONGEST = 40
_FAINT = 30  # a slope of this many grey levels for each pixel makes an edge of 0.7 × _LONGEST
_RIM = REACH + 2


def edges(images: np.ndarray) -> np.ndarray:
    """Sobel's gradients of uint8 images, int8 (n, 2, height, width), all strong ones alike."""
    grey = images.mean(axis=3, dtype=np.float32) if images.ndim == 4 else images
    wide = np.pad(grey.astype(np.float32), ((0, 0), (1, 1), (1, 1)), "edge")
    down, across = wide[:, 2:] - wide[:, :-2], wide[:, :, 2:] - wide[:, :, :-2]
    down = down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]
    across = across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]
    scale = _LONGEST / np.sqrt(down**2 + across**2 + (8 * _FAINT) ** 2)
    return np.rint(np.stack([down * scale, across * scale], axis=1)).astype(np.int8)


def _blur(side: int) -> np.ndarray:
    """A matrix that averages a line of pixels around every third one, by binomial weights."""
    offsets = np.arange(side)[:, None] - np.arange(min(1, side - 1), side, 3)
    return np.array([70, 56, 28, 8, 1, 0], np.float32)[np.abs(offsets).clip(max=5)] / 256


def _describe(images: np.ndarray, stop: Stop) -> tuple[np.ndarray, np.ndarray]:
    """Each image's edges, in a rim of zeros, and the row that stands for it in the shortlist."""
    count, height, width = images.shape[:3]
    down, across = _blur(height).T, _blur(width)
    planes = np.zeros((count, 2, height + 2 * _RIM, width + _RIM), np.int8)
    maps = np.empty((count, 4, len(down), across.shape[1]), np.uint8)

    def describe(part: slice) -> None:
        planes[part, :, _RIM:-_RIM, :width] = found = edges(images[part])
        # Rising and falling edges are kept apart, or a stroke's two sides would cancel out.
        apart = np.concatenate([found, -found], axis=1).clip(min=0).astype(np.float32)
        with single_threaded_blas():  # the sums are exact, so no order of adding changes them
            maps[part] = 35 * np.sqrt(down @ (apart @ across))

    in_chunks(describe, count, 2**16 // (height * width) + 1, stop)
    # With a plane as one run of numbers, a move in any direction is a plain offset.
    return planes.reshape(count, 2, math.prod(planes.shape[2:])), maps.reshape(
        count, math.prod(maps.shape[1:])
    )


class DeformationIndex:
    """`NeighborIndex` for rows that are the uint8 pixels of images of one `shape`."""

    def __init__(self, train: np.ndarray, shape: tuple[int, ...]) -> None:
        require_room("The deformation metric", len(train), 4 * shape[0] * shape[1])
        self._shape = shape
        self._planes, maps = _describe(train.reshape(-1, *shape), Stop())
        self._shortlists = NeighborIndex(maps, "l2")

    def prepare(self) -> None:
        self._shortlists.prepare()

    def search(
        self, queries: np.ndarray, k: int, *, groups: tuple[np.ndarray, np.ndarray] | None = None
    ) -> Found:
        """Distances are a pixel's mean cost. Of equally distant rows, the earlier comes first."""
        stop, (height, width) = Stop(), self._shape[:2]
        if checked_k(k, len(self._planes)) > SHORTLIST:
            raise InputError(f"The deformation metric ranks {SHORTLIST} images, so k can't be {k}.")
        planes, maps = _describe(queries.reshape(-1, *self._shape), stop)
        # Every query's list has the same length, whichever others are asked with it.
        skipped = 0 if groups is None else np.bincount(groups[0][groups[0] >= 0]).max(initial=0)
        length = max(min(SHORTLIST, len(self._planes) - int(skipped)), k)
        shortlists = np.sort(self._shortlists.search(maps, length, groups=groups).indices, axis=1)
        costs, line = np.empty(shortlists.shape), width + _RIM
        inside = np.tile(np.where(np.arange(line) < width, 0xFFFF, 0).astype(np.uint16), height)

        def measure(part: slice) -> None:
            work = np.zeros((5, planes.shape[2]), np.uint16)
            given = planes[part].astype(np.uint16)  # negative numbers wrap, and squares come right
            _measure(given, self._planes, shortlists[part], line, inside, work, costs[part])

        in_chunks(measure, len(queries), 2**14 // (height * width) + 1, stop)
        order = np.argsort(costs, axis=1, kind="stable")[:, :k]
        distances = np.take_along_axis(costs, order, axis=1) / (height * width)
        return Found(distances, np.take_along_axis(shortlists, order, axis=1), costs.size)


@helper
def _distance(
    query: np.ndarray, other: np.ndarray, line: int, inside: np.ndarray, work: np.ndarray
) -> int:
    """For each move, every pixel's cost is summed over its patch. Each keeps its cheapest."""
    start, count = _RIM * line, len(inside)
    gaps, columns, best = work[0], work[1], work[2]
    for i in range(count):
        best[i] = 65535
    q_down, q_across = query[0, start - line - 1 :], query[1, start - line - 1 :]
    for dy in range(-REACH, REACH + 1):
        for dx in range(-REACH, REACH + 1):
            moved = start - line - 1 + dy * line + dx
            down, across = other[0, moved:], other[1, moved:]
            for i in range(count + 2 * line + 2):
                gaps[i] = (q_down[i] - down[i]) ** 2 + (q_across[i] - across[i]) ** 2
            middle, below = gaps[line:], gaps[2 * line :]
            for i in range(count + 2):
                columns[i] = gaps[i] + middle[i] + below[i]
            moving = MOVING_COST * (dy * dy + dx * dx)
            for i in range(count):
                cost = np.uint16(columns[i] + columns[i + 1] + columns[i + 2] + moving)
                best[i] = min(best[i], cost)
    total = 0
    for i in range(count):
        total += best[i] & inside[i]
    return total


@kernel
def _measure(
    queries: np.ndarray,
    train: np.ndarray,
    shortlists: np.ndarray,
    line: int,
    inside: np.ndarray,
    work: np.ndarray,
    out: np.ndarray,
) -> None:
    for q in range(len(queries)):
        for j in range(shortlists.shape[1]):
            other = train[shortlists[q, j]]
            for c in range(2):
                for i in range(other.shape[1]):
                    work[3 + c, i] = other[c, i]
            out[q, j] = _distance(queries[q], work[3:], line, inside, work)
