"""Nearsight's dashboard: `streamlit run dashboard.py`."""

import streamlit as st

from pages.ui import shell

st.set_page_config(page_icon=shell.ICON, layout="wide")
shell.run(shell.navigation())
