import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from tests.making import ROOT


@pytest.fixture
def open_page(monkeypatch):
    """Open a page in a new session, as a link with these query parameters would."""
    st.cache_resource.clear()
    monkeypatch.setattr("pages.ui.housekeeping.note_visitor", lambda: None)

    def visit(page="explore", **link):
        app = AppTest.from_file(ROOT / "dashboard.py", default_timeout=180)
        app.query_params.update(link)
        app.run()
        if page != "explore":
            app.switch_page(f"pages/{page}.py").run()
        assert not app.exception
        return app

    return visit
