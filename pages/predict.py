"""Classify uploaded images, and show why each got its label."""

import numpy as np
import streamlit as st

from pages.ui import cache, gallery, panels, shell, sidebar, uploads
from pages.ui.text import plain

PAGE_SIZE = 10

choices = shell.choices()
split, settings = shell.load(choices), choices.settings
dataset = split.dataset
dataset.require_classes()
model = cache.model(split, settings.features, settings.metric).voting(settings.k, settings.weights)

st.title("Predict")
st.markdown("Give the model a picture, and see which training images vote on its label.")
files = st.file_uploader(
    "Pictures to classify", accept_multiple_files=True, label_visibility="collapsed"
)
st.caption(plain(f"{dataset.name} · {sidebar.describe(settings)}"))

pictures, refused = uploads.prepare(files, model)
for name, reason in refused:
    st.error(plain(f"{name}: {reason}"), icon=":material/broken_image:")
if not files:
    st.info(
        "Upload one picture or many, in any usual format. "
        + (
            "Each should show one object on a plain background: it is cropped and centred for you."
            if model.cutout
            else f"Each is brought to {dataset.form}, like the training images."
        ),
        icon=":material/add_photo_alternate:",
    )
if not pictures:
    st.stop()

images = np.array([picture.pixels for picture in pictures])
predictions = model.decide(cache.neighbors(split, settings.features, settings.metric, images))

if len(pictures) > PAGE_SIZE:
    labels = [dataset.classes[label] for label in predictions.labels]
    shares = 100 * predictions.shares.max(axis=1).round(2)
    st.dataframe(
        {"File": [p.name for p in pictures], "Label": labels, "Votes (%)": shares}, height=250
    )

for i in panels.paged(np.arange(len(pictures)), PAGE_SIZE, "pictures"):
    with st.container(border=True):
        panels.strong(pictures[i].name)
        given, verdict, voters = st.columns([2, 2, 4], gap="medium")
        with given:
            tiles = [
                gallery.tile(pictures[i].preview, "Yours"),
                gallery.tile(images[i], "Model's view"),
            ]
            gallery.show(tiles, f"given-{i}", 84)
        with verdict:
            panels.verdict(dataset.classes, predictions.shares[i])
        with voters:
            st.caption("The neighbours that voted, with their distances")
            tiles = gallery.dataset_tiles(
                dataset, predictions.neighbors[i], predictions.distances[i]
            )
            gallery.show(tiles, f"voters-{i}", 56)
