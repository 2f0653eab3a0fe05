"""Loading a dataset from a catalogue name or a path."""

import os
from pathlib import Path

from ..errors import InputError
from .catalogue import CATALOGUE, load_named
from .dataset import Dataset
from .files import files_at
from .readers import idx

SOURCES_VARIABLE = "NEARSIGHT_SOURCES"  # how `nearsight app` hands its sources to the dashboard


def locate(source: str | os.PathLike[str]) -> Path:
    location = os.path.expanduser(source)
    if not os.path.exists(location):
        raise InputError(
            f"{source} is neither a path that exists nor one of: {', '.join(CATALOGUE)}."
        )
    return Path(os.path.abspath(location))


def load_dataset(source: str | os.PathLike[str]) -> Dataset:
    """Load a catalogue dataset by its name, or a folder of IDX files."""
    if isinstance(source, str) and source in CATALOGUE:
        return load_named(source)
    location = locate(source)
    dataset = idx.read(location.name, files_at(location))
    if dataset is None:
        raise InputError(f"{source} holds no IDX files.")
    return dataset
