"""Seven experiments that show, on the current dataset, why pixels fail."""

import streamlit as st

from pages.ui import controls, panels, shell
from pages.ui.experiments import challenges, method, pixels

EXPERIMENTS = {
    "Semantic gap": pixels.semantic_gap,
    "Challenges": challenges.show,
    "Distance": pixels.distance,
    "Dimensions": method.dimensions,
    "Cost": method.cost,
    "Choosing": method.choosing,
    "Rules": pixels.rules,
}

choices = shell.choices()
split = shell.load(choices)
split.dataset.require_classes()

st.title("Limits")
st.markdown(
    "Courses say that pixels fail. Watch it happen here, on the images that you have chosen."
)
panels.find_copies(split)

tabs = st.tabs(list(EXPERIMENTS), key="experiment", on_change="rerun", **controls.LINKED)
for tab, show in zip(tabs, EXPERIMENTS.values(), strict=True):
    if tab.open:
        with tab:
            show(split, choices.settings)
