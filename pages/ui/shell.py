"""What surrounds every page: navigation, the sidebar, and turning bad input into a message."""

import threading
from pathlib import Path

import streamlit as st

from core.errors import InputError
from core.neighbors.warm import warm_up

from . import sidebar
from .text import plain

_HERE = Path(__file__).parent
ICON = str(_HERE / "icon.svg")
PAGES = {"explore": "grid_view", "tune": "tune", "regions": "scatter_plot", "predict": "upload"}


def navigation() -> st.Page:
    pages = [
        st.Page(_HERE.parent / f"{name}.py", title=name.title(), icon=f":material/{icon}:")
        for name, icon in PAGES.items()
    ]
    return st.navigation(pages, position="top")


def run(page: st.Page) -> None:
    st.set_page_config(page_title=f"{page.title} · Nearsight")
    st.logo(ICON, size="large")
    st.html(_HERE / "app.css")
    try:
        st.session_state["context"] = sidebar.show()
        page.run()
    except InputError as error:
        st.error(plain(str(error)), icon=":material/error:")
    _warm_up_in_background()  # last, because compiling would slow the drawing of the first screen


def context() -> sidebar.Context:
    """The dataset and settings on screen. Every page starts by asking for them, once."""
    if "context" not in st.session_state:
        # Until `st.navigation` has been called once, Streamlit serves a deep link straight from
        # the folder `pages/`, without running dashboard.py.
        navigation()
        st.rerun()
    return st.session_state.pop("context")


@st.cache_resource(show_spinner=False)
def _warm_up_in_background() -> None:
    threading.Thread(target=warm_up, daemon=True).start()
