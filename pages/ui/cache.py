"""Work that is done once and shared by all visitors.

Every search here goes to MAX_K and takes no k or weighting, so changing those never searches again.
"""

import hashlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
import streamlit as st

from core.data import toy
from core.data.dataset import Dataset
from core.evaluation.splits import Split, split_dataset
from core.evaluation.sweep import Sweep
from core.evaluation.tuning import start_sweep
from core.model import Model
from core.neighbors.regions import decision_maps
from core.neighbors.search import Found
from core.settings import Settings

MAX_K = 100
_MAP_SIDE = 224
_SEARCHING = "Searching… The first search after installing also compiles, for a few seconds."

F = TypeVar("F", bound=Callable[..., Any])


def _shared(entries: int, spinner: str | bool = False) -> Callable[[F], F]:
    # Streamlit would hash only a sample of a large array, and two arrays could then share a key.
    hashes: dict[Any, Callable[[Any], Any]] = {
        Dataset: lambda dataset: dataset.fingerprint,
        np.ndarray: lambda array: (array.shape, hashlib.sha256(array.tobytes()).digest()),
    }
    cached = st.cache_resource(max_entries=entries, show_spinner=spinner, hash_funcs=hashes)
    return cast(Callable[[F], F], cached)


@_shared(8)
def split(dataset: Dataset) -> Split:
    return split_dataset(dataset)


@_shared(8)
def gallery_order(dataset: Dataset) -> np.ndarray:
    return dataset.interleaved(split(dataset).development)


@_shared(8)
def mean_images(dataset: Dataset) -> np.ndarray:
    return dataset.mean_images(split(dataset).development)


@_shared(8)
def model(dataset: Dataset, metric: str) -> Model:
    return Model.fit(dataset, split(dataset).development, Settings(metric=metric))


@_shared(64, _SEARCHING)
def neighbors(dataset: Dataset, metric: str, images: np.ndarray) -> Found:
    fitted = model(dataset, metric)
    return fitted.search(images, min(MAX_K, len(fitted.rows)))


@_shared(24)
def sweep(dataset: Dataset, metric: str, folds: int) -> Sweep:
    return start_sweep(dataset, split(dataset), "pixels", metric, MAX_K, folds, seed=0)


@_shared(6, _SEARCHING)
def regions(points: np.ndarray, labels: np.ndarray, metric: str) -> dict[str, np.ndarray]:
    return decision_maps(points, labels, metric, min(MAX_K, len(points)), toy.EXTENT, _MAP_SIDE)
