"""k-nearest neighbours as a course states it. The fast search is tested against this file."""

from collections.abc import Callable

import numpy as np

Distance = Callable[[np.ndarray, np.ndarray], np.ndarray]


def l1(train: np.ndarray, query: np.ndarray) -> np.ndarray:
    return np.abs(train - query).sum(axis=1)


def l2(train: np.ndarray, query: np.ndarray) -> np.ndarray:
    return np.sqrt(((train - query) ** 2).sum(axis=1))


def chebyshev(train: np.ndarray, query: np.ndarray) -> np.ndarray:
    return np.abs(train - query).max(axis=1)


def cosine(train: np.ndarray, query: np.ndarray) -> np.ndarray:
    """1 - cos(angle), with the cosine taken by way of its square so that equal angles tie."""
    products = (train * query).sum(axis=1)
    squares = (train**2).sum(axis=1) * (query**2).sum()
    return 1 - np.sign(products) * np.sqrt(products**2 / np.where(squares > 0, squares, 1))


def nearest_neighbors(
    train: np.ndarray, queries: np.ndarray, k: int, distance: Distance
) -> tuple[np.ndarray, np.ndarray]:
    """Measure every distance and sort. The stable sort gives a tie to the earlier row."""
    train, queries = train.astype(float), queries.astype(float)  # in uint8, 3 - 5 would be 254
    distances = np.array([distance(train, query) for query in queries])
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(distances, nearest, axis=1), nearest


def vote(labels: np.ndarray, distances: np.ndarray, weighted: bool) -> int:
    """The winning label among one query's neighbours, which come nearest first."""
    weights = np.ones(len(labels))
    if weighted:  # by 1 / distance, unless there is an exact match, which takes all the weight
        weights = distances[0] / distances if distances[0] > 0 else weights * (distances == 0)
    votes = np.bincount(labels, weights)
    return int(next(label for label in labels if votes[label] == votes.max()))
