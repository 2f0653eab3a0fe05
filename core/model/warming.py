"""Compiling the kernels before anyone waits for them."""

import functools

import numpy as np

from ..features import FEATURES
from ..neighbors.metrics import DEFORMATION
from ..neighbors.voting import winners_by_k
from ..settings import Settings
from .classifiers import index_for


@functools.cache
def _search(dtype: type, metric: str) -> None:
    rows: np.ndarray = np.eye(64, dtype=dtype)
    index = index_for(rows, metric, (8, 8))
    index.prepare()
    distances, indices, _ = index.search(rows, 1)
    winners_by_k(indices, distances, "uniform")


def warm_up(settings: Settings) -> None:
    """Run what these settings need on tiny arrays, which compiles it or loads it from disk."""
    feature = FEATURES[settings.features]
    if not feature.deep:
        feature.fitted(feature.rows(np.eye(16, dtype=np.uint8).reshape(4, 8, 8)))
    if not settings.linear:
        _search(np.float32 if feature.fit or feature.deep else np.uint8, settings.metric)


def warm_up_all() -> None:
    """The commonest first."""
    warm_up(Settings())
    _search(np.float64, "l2")  # the playground's
    warm_up(Settings("deskewed", DEFORMATION))
    warm_up(Settings("hog+color+texture"))
    warm_up(Settings("centred"))
    _search(np.uint8, "cosine")
