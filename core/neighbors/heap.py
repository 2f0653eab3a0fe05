"""The k best rows of one query so far, as a heap with the worst of them on top."""

import numpy as np

from ..compiled import helper, kernel


@helper
def _is_worse(distance: float, row: int, other_distance: float, other_row: int) -> bool:
    """The tie rule: of two equally distant rows, the later one is worse."""
    return distance > other_distance or (distance == other_distance and row > other_row)


@helper
def _replace_top(
    distances: np.ndarray, rows: np.ndarray, size: int, distance: float, row: int
) -> None:
    place = np.uint32(0)  # unsigned, so that Numba doesn't check for a negative index
    while 2 * place + 1 < size:
        left, right = np.uint32(2 * place + 1), np.uint32(min(2 * int(place) + 2, size - 1))
        child = right if distances[right] > distances[left] else left
        if distances[right] == distances[left] and rows[right] > rows[left]:
            child = right
        if not _is_worse(distances[child], rows[child], distance, row):
            break
        distances[place], rows[place] = distances[child], rows[child]
        place = child
    distances[place], rows[place] = distance, row


@helper
def offer(distances: np.ndarray, rows: np.ndarray, distance: float, row: int) -> None:
    """Keep this row if it beats the worst of those kept. An empty place is infinitely far."""
    if _is_worse(distances[0], rows[0], distance, row):
        _replace_top(distances, rows, len(rows), distance, row)


@kernel
def sort_heaps(distances: np.ndarray, rows: np.ndarray) -> None:
    """Turn each query's heap into a list, nearest first."""
    for query in range(len(rows)):
        for last in range(rows.shape[1] - 1, 0, -1):
            distance, row = distances[query, last], rows[query, last]
            distances[query, last], rows[query, last] = distances[query, 0], rows[query, 0]
            _replace_top(distances[query], rows[query], last, distance, row)
