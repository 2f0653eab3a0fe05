"""Watch a linear classifier learn, tune it, take a score apart, and set it beside k-NN."""

from dataclasses import replace

import streamlit as st

from pages.ui import anatomy, controls, learning, panels, shell, sidebar

choices = shell.choices()
split, chosen = shell.load(choices), choices.settings

st.title("Linear")
st.markdown(
    "Instead of remembering every image, learn one row of weights for each class. An image's "
    "scores are $f(x) = xW^\\top + b$, and the highest one wins."
)
panels.find_copies(split)
settings = learning.choose(chosen)

names = ["Training", "Search", "One image", "Worked example", "Against k-NN"]
training, search, image, example, rival = st.tabs(
    names, key="show", on_change="rerun", **controls.LINKED
)
sidebar.hide("classifier", *["nearest"] * (not rival.open))
if training.open:
    with training:
        learning.training(split, settings)
if search.open:
    with search:
        learning.search(split, settings, chosen)
if image.open:
    with image:
        anatomy.one_image(split, settings)
if example.open:
    with example:
        anatomy.worked()
if rival.open:
    with rival:
        learning.against_knn(split, settings, replace(chosen, classifier="knn").essence())
