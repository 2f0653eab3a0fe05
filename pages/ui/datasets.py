"""Which datasets a visitor can choose: the catalogue, and the sources named at start-up."""

import json
import os
from pathlib import Path

import streamlit as st

from core.data.catalogue import CATALOGUE
from core.data.dataset import Dataset
from core.data.sources import SOURCES_VARIABLE, load_dataset


def _offered() -> dict[str, str]:
    """Each choice's name and source. Only the name reaches the browser, never a path."""
    offered: dict[str, str] = {}
    for source in dict.fromkeys([*json.loads(os.environ.get(SOURCES_VARIABLE, "[]")), *CATALOGUE]):
        name = Path(source).name
        while name in offered or (name in CATALOGUE and source != name):
            name += " (local)"
        offered[name] = source
    return offered


def choose() -> str:
    offered = _offered()
    return offered[st.selectbox("Dataset", offered, key="data", bind="query-params")]


@st.cache_resource(max_entries=4, show_spinner="Reading the dataset…")
def load(source: str) -> Dataset:
    return load_dataset(source)
