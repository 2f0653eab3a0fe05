"""Classify a visitor's pictures, show why each got its label, and hand over the model."""

from functools import partial

import streamlit as st

from core.evaluation.fitting import calibrated
from core.evaluation.tuning import complete_settings
from core.model.files import load_model, model_bytes
from core.settings import Settings
from pages.ui import cache, controls, panels, progress, shell, uploads, verdicts
from pages.ui.text import plain

RECOMMENDED, SIDEBAR, FILE = "Recommended model", "The sidebar's", "A model file"

choices = shell.choices()
chosen = choices.settings.essence()
# Whoever changes the sidebar means to see that model. Until then, the best that we know serves.
before = st.session_state.get(
    "predicted-with", chosen if "model" in st.query_params else Settings()
)
if chosen != before and st.session_state.get("model") != FILE:
    st.session_state["model"] = SIDEBAR
st.session_state["predicted-with"] = chosen
split = (
    None
    if st.session_state.get("model", st.query_params.get("model")) == FILE
    else shell.load(choices)
)

st.title("Predict")
st.markdown("Give the model a picture, and see its answer, how sure it is, and why.")
bar = st.container(horizontal=True, vertical_alignment="center")
which = bar.segmented_control(
    "Model", [RECOMMENDED, SIDEBAR, FILE], default=RECOMMENDED, required=True, key="model",
    label_visibility="collapsed", **controls.KEPT,
)  # fmt: skip
about = st.container()
given = uploads.choose(split)

with about, progress.bar() as report:
    if split is None:
        file = st.file_uploader("A model file, from this page or from `nearsight train`")
        if file is None:
            st.stop()
        name, identity = file.name, (file.file_id, Settings())
        model = cache.own("model", file.file_id, partial(load_model, file.getvalue()))
    else:
        settings = chosen if which == SIDEBAR else complete_settings(split, report)
        name, identity = split.dataset.name, (split.dataset.fingerprint, settings.before_voting())
        with st.spinner(cache.SEARCHING):
            model = calibrated(split, settings, report, cache.MAX_K)
        with bar:
            panels.download("Download the model", lambda: model_bytes(model), "model.nearsight")
    if trust := model.calibration:
        st.caption(
            plain(f"{name} · {controls.describe(model.settings)}")
            + f" · right on {trust.accuracy:.1%} of {trust.images:,} validation images."
            + " Its file contains the training images." * (not model.settings.linear)
        )

if given.files:
    verdicts.show(model, identity, given)
