"""The other libraries' exact searches, behind one interface. They get float32 and every core."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import faiss
import numpy as np
from sklearn.neighbors import NearestNeighbors

Search = Callable[[np.ndarray, int], tuple[np.ndarray, np.ndarray]]
Fit = Callable[[np.ndarray, str], Search]

_SKLEARN_NAMES = {"l1": "manhattan", "l2": "euclidean"}


def _estimator(kind: Any, algorithm: str, train: np.ndarray, metric: str) -> Search:
    model = kind(algorithm=algorithm, metric=_SKLEARN_NAMES.get(metric, metric), n_jobs=-1)
    return model.fit(train).kneighbors


def _faiss(train: np.ndarray, metric: str) -> Search:
    def ready(rows: np.ndarray) -> np.ndarray:
        if metric == "cosine":
            rows = rows.copy()
            faiss.normalize_L2(rows)
        return rows

    kinds = {
        "l1": faiss.METRIC_L1,
        "l2": faiss.METRIC_L2,
        "cosine": faiss.METRIC_INNER_PRODUCT,
        "chebyshev": faiss.METRIC_Linf,
    }
    rows = ready(train)

    def search(queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        found, indices = faiss.knn(ready(queries), rows, k, kinds[metric])
        return np.sqrt(
            found
        ) if metric == "l2" else 1 - found if metric == "cosine" else found, indices

    return search


PEERS: dict[str, Fit] = {
    "scikit-learn": partial(_estimator, NearestNeighbors, "brute"),
    "faiss": _faiss,
}
if find_spec("sklearnex"):  # it exists only for x86
    from sklearnex.neighbors import NearestNeighbors as IntelNeighbors

    PEERS["intelex"] = partial(_estimator, IntelNeighbors, "brute")

TREES: dict[str, Fit] = {
    tree: partial(_estimator, NearestNeighbors, tree) for tree in ("kd_tree", "ball_tree")
}
