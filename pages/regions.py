"""The same classifier on points in a plane, where its decisions can be seen whole."""

import streamlit as st

from core.data import toy
from core.neighbors.search import checked_k
from pages.ui import cache, charts, shell, sidebar

settings = shell.choices().settings

st.title("Regions")
st.markdown(
    "With two numbers in place of hundreds of pixels, you can see every decision at once. "
    "Each spot has the colour of the class that its nearest points vote for."
)

plot, controls = st.columns([3, 2], gap="medium")
with controls:
    shape = st.pills(
        "Shape",
        toy.SHAPES,
        default="Moons",
        required=True,
        wrap=True,
        key="shape",
        bind="query-params",
    )
    count = st.slider("Points", 20, 1000, 200, 10, key="points", bind="query-params")
    noise = st.slider("Noise", 0.0, 0.4, 0.12, 0.01, key="noise", bind="query-params")
    seed = st.number_input("Random seed", 0, 9999, 0, key="seed", bind="query-params")
    st.markdown(
        "**Try this, with the model in the sidebar**\n"
        "- At k = 1 every stray point gets an island. Raise k and the islands sink.\n"
        "- Raise it far, and the shape itself is smoothed away.\n"
        "- L1 and Chebyshev borders prefer the axes and diagonals. Cosine sees only the direction "
        "from the centre."
    )

with plot:
    points, labels = toy.make_points(shape, count, noise, seed)
    k = checked_k(settings.k, count)
    classes = cache.regions(points, labels, settings.metric)[settings.weights][k - 1]
    st.markdown(f"**{sidebar.describe_vote(settings)}**")
    charts.show(charts.regions(classes, toy.EXTENT, points, labels), "regions")
