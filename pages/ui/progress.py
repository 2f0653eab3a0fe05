"""A progress bar for core's long work."""

import contextlib
import time
from collections.abc import Iterator

import streamlit as st

from core.progress import Progress

from .text import plain


@contextlib.contextmanager
def bar() -> Iterator[Progress]:
    """Shown only once work has taken a moment. Drawing it lets Streamlit stop abandoned work."""
    place, drawn = st.empty(), time.monotonic()

    def report(task: str, done: int, total: int) -> None:
        nonlocal drawn
        if time.monotonic() - drawn > 0.2:
            drawn = time.monotonic()
            place.progress(done / total if total else 0.0, plain(task) + "…")

    try:
        yield report
    finally:
        place.empty()
