"""Look at the images, and at what a distance makes of one of them."""

import math

import streamlit as st

from core.neighbors.metrics import METRICS
from pages.ui import cache, catalogue, charts, gallery, panels, shell
from pages.ui.text import plain

PAGE_SIZE, NEIGHBORS = 30, 8

dataset, split, _ = shell.data_and_settings()
picks = st.session_state.setdefault("picks", {})
picked = picks.get(dataset.fingerprint, int(cache.gallery_order(dataset)[0]))


def pick(row: int) -> None:
    if row in split.development:
        picks[dataset.fingerprint] = row


st.title("Nearsight")
st.markdown(
    "Classify an image by finding the labelled images most like it, "
    "and see where that works and where it fails."
)
panels.reading_notes(dataset)

with st.container(horizontal=True, vertical_alignment="center"):
    label = st.selectbox(
        "Class",
        range(len(dataset.classes)),
        index=None,
        format_func=dataset.classes.__getitem__,
        placeholder="All classes",
        label_visibility="collapsed",
        width=200,
        key=f"class-{dataset.fingerprint}",
    )
    rows = cache.gallery_order(dataset)
    rows = rows if label is None else rows[dataset.labels[rows] == label]
    pages = max(math.ceil(len(rows) / PAGE_SIZE), 1)
    page = st.pagination(pages, max_visible_pages=5, key=f"page-{dataset.fingerprint}-{label}")
    st.caption(f"{plain(dataset.name)}: {len(rows):,} images to learn from. Click one.")
shown = rows[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
gallery.show(gallery.dataset_tiles(dataset, shown), "images", 58, picked, pick)

grid = st.grid(2, min_column_width=400)
numbers = grid.card(
    "What the computer sees", caption=f"{dataset.form}, from 0 (dark) to 255 (bright)"
)
nearest = grid.card("Its nearest neighbours", caption="Nearest first, with their distances")
balance = grid.card(
    "Split and class balance", caption="Test images stay out of sight until the final score"
)
means = grid.card("Mean images", caption="The blurrier a class's average, the more its pixels vary")

with numbers:
    image = dataset.images[picked]
    if dataset.find_file:
        original = gallery.tile(gallery.preview(dataset.original(picked, 240)), "Original")
        gallery.show([original, gallery.tile(image, "Working image")], "original", 130)
    if dataset.paths:
        panels.file_name(dataset.paths[picked])
    if dataset.form.colour:
        channels = ["Red", "Green", "Blue"]
        channel = st.segmented_control(
            "Channel", channels, default="Red", required=True, label_visibility="collapsed"
        )
        image = image[..., channels.index(channel)]
    panels.pixel_numbers(image)
    if max(image.shape) > panels.PIXEL_WINDOW:
        st.caption("Only the middle of the image fits here.")

with balance:
    with st.container(horizontal=True):
        st.metric("Training", f"{len(split.train):,}")
        st.metric("Validation", f"{len(split.validation):,}")
        st.metric("Test", f"{len(split.test):,}")
    charts.show(charts.class_balance(dataset.classes, dataset.counts()), "balance")

with means, st.container(height=330 if len(dataset.classes) > 15 else "content", border=False):
    averages = zip(cache.mean_images(dataset), dataset.classes, strict=True)
    gallery.show(
        [gallery.tile(mean, name, label=i) for i, (mean, name) in enumerate(averages)], "means", 76
    )

with st.card(dataset.card.title if dataset.card else "How it was read"):
    if dataset.card:
        catalogue.describe(dataset.card)
    else:
        st.text(f"{len(dataset):,} images in {len(dataset.classes):,} classes, as {dataset.form}.")

with nearest:  # filled last: it is the only part that searches
    for metric, about in METRICS.items():
        found = cache.neighbors(dataset, metric, dataset.images[picked : picked + 1])
        neighbors = split.development[found.indices[0]]
        others = neighbors != picked
        st.markdown(f"**{about.title}** :gray[{about.meaning}]")
        tiles = gallery.dataset_tiles(
            dataset, neighbors[others][:NEIGHBORS], found.distances[0][others]
        )
        gallery.show(tiles, f"nearest-{metric}", 50, on_pick=pick)
