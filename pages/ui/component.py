"""Mounting our browser components: a .js and a .css file of the same name, in this folder."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st


@functools.cache
def _source(file: str) -> str:
    return (Path(__file__).parent / file).read_text("utf-8")


def mount(name: str, key: str, data: dict[str, Any], on_pick: Callable[[Any], None] | None) -> None:
    """`on_pick` gets what the browser sends for a click, which it must check before using."""

    def clicked() -> None:
        if on_pick and (chosen := st.session_state[key].get("pick")) is not None:
            on_pick(chosen)

    component = st.components.v2.component(
        name, js=_source(f"{name}.js"), css=_source(f"{name}.css")
    )
    component(key=key, data=data, on_pick_change=clicked)
