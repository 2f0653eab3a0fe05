"""Nearsight's library: exact nearest neighbours, linear classifiers, datasets and models.

The names below load on first use, so that the command line starts without NumPy or scikit-learn.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .data.images import read_image
    from .data.loading import load_dataset
    from .errors import InputError
    from .linear.classifier import LinearClassifier
    from .model.files import load_model
    from .neighbors.classifier import KNNClassifier
    from .neighbors.search import NeighborIndex, nearest_neighbors

__all__ = [
    "InputError",
    "KNNClassifier",
    "LinearClassifier",
    "NeighborIndex",
    "load_dataset",
    "load_model",
    "nearest_neighbors",
    "read_image",
]

_HOMES = {
    "InputError": ".errors",
    "KNNClassifier": ".neighbors.classifier",
    "LinearClassifier": ".linear.classifier",
    "load_model": ".model.files",
    "NeighborIndex": ".neighbors.search",
    "load_dataset": ".data.loading",
    "nearest_neighbors": ".neighbors.search",
    "read_image": ".data.images",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
