"""Work that is done once and shared by all visitors.

Every search here goes to MAX_K and takes no k or weighting, so changing those never searches again.
"""

import hashlib
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
import streamlit as st

from core.data import toy
from core.data.dataset import Dataset
from core.evaluation import audit as auditing
from core.evaluation.learning import learning_sweeps
from core.evaluation.similarity import similarity_map
from core.evaluation.splits import Split
from core.evaluation.sweep import Sweep
from core.evaluation.tuning import training_sweep, validation_sweep
from core.model import Model
from core.neighbors.regions import decision_maps
from core.neighbors.search import Found
from core.progress import Progress
from core.settings import Settings

from . import progress

MAX_K = 100
_MAP_SIDE = 224
_SEARCHING = "Searching… The first search after installing also compiles, for a few seconds."

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")


def _shared(entries: int, spinner: str | bool = False) -> Callable[[F], F]:
    # Streamlit would hash only a sample of a large array, and two arrays could then share a key.
    hashes: dict[Any, Callable[[Any], Any]] = {
        Split: lambda split: split.dataset.fingerprint,
        np.ndarray: lambda array: (array.shape, hashlib.sha256(array.tobytes()).digest()),
    }
    cached = st.cache_resource(
        max_entries=entries, ttl="1h", show_spinner=spinner, hash_funcs=hashes
    )
    return cast(Callable[[F], F], cached)


@_shared(12)
def _slot(name: str, fingerprint: str) -> tuple[threading.Lock, list[Any]]:
    return threading.Lock(), []


def _with_progress(name: str, dataset: Dataset, work: Callable[[Progress], T]) -> T:
    """Cache work that draws a bar. Inside a cached function, every step would be replayed."""
    lock, results = _slot(name, dataset.fingerprint)
    with progress.bar() as report, lock:
        if not results:
            results.append(work(report))
    return results[0]


def split(dataset: Dataset) -> Split:
    with st.spinner(_SEARCHING):  # for copies, which decide which images may be shown
        return _with_progress("split", dataset, lambda report: Split(dataset, progress=report))


def audit(split: Split) -> auditing.Audit:
    return _with_progress("audit", split.dataset, lambda report: auditing.audit(split, report))


@_shared(8)
def gallery_order(split: Split) -> np.ndarray:
    return split.dataset.interleaved(split.development)


@_shared(8)
def mean_images(split: Split) -> np.ndarray:
    return split.dataset.mean_images(split.development)


@_shared(8, "Laying out the map…")
def similarity(split: Split, features: str, projection: str) -> tuple[np.ndarray, np.ndarray]:
    return similarity_map(split, features, projection)


@_shared(8, "Training…")
def model(split: Split, features: str, metric: str) -> Model:
    return Model.fit(split.dataset, split.development, Settings(features, metric), split.images)


@_shared(64, _SEARCHING)
def neighbors(split: Split, features: str, metric: str, images: np.ndarray) -> Found:
    return model(split, features, metric).search(images, min(MAX_K, len(split.development)))


@_shared(48)
def sweep(split: Split, features: str, metric: str, folds: int) -> Sweep:
    return validation_sweep(split, folds, features, metric, MAX_K)


@_shared(24)
def training(split: Split, features: str, metric: str) -> Sweep:
    return training_sweep(split, features, metric, MAX_K)


@_shared(4)
def learning(split: Split, features: str, metric: str) -> list[Sweep]:
    return learning_sweeps(split, features, metric, MAX_K)


@_shared(6, _SEARCHING)
def regions(points: np.ndarray, labels: np.ndarray, metric: str) -> dict[str, np.ndarray]:
    return decision_maps(points, labels, metric, min(MAX_K, len(points)), toy.EXTENT, _MAP_SIDE)
