"""Watch a linear classifier learn, tune it, take a score apart, and set it beside k-NN."""

from dataclasses import replace

import streamlit as st

from pages.ui import anatomy, controls, learning, panels, shell

choices = shell.choices()
split, chosen = shell.load(choices), choices.settings
settings = (chosen if chosen.linear else replace(chosen, classifier="softmax")).essence()

st.title("Linear")
st.markdown(
    "Instead of remembering every image, learn one row of weights for each class. An image's "
    "scores are $f(x) = xW^\\top + b$, and the highest one wins."
)
panels.find_copies(split)
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(f"**{controls.describe(settings)}**", width="content")
    if not chosen.linear:
        st.button(
            "Use it on the other pages", key="use-linear", type="tertiary", icon=":material/check:",
            on_click=controls.adopt, args=(settings,),
        )  # fmt: skip

names = ["Training", "Search", "One image", "Worked example", "Against k-NN"]
training, search, image, example, rival = st.tabs(
    names, key="show", on_change="rerun", **controls.LINKED
)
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
