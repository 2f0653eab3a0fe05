"""The choices that all pages share. Each is bound to the URL, so that a link reproduces them."""

from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.data.source import Reading
from core.features import FEATURES, embedding
from core.model.classifiers import goes_with
from core.neighbors.metrics import DISTANCES
from core.settings import Settings

from . import controls, datasets


@dataclass(frozen=True)
class Choices:
    source: str
    reading: Reading
    settings: Settings


def _features(place: DeltaGenerator) -> str:
    features = place.selectbox(
        "Features", FEATURES, key="features", filter_mode=None, **controls.LINKED,
        help=controls.listing({name: each.meaning for name, each in FEATURES.items()}),
    )  # fmt: skip
    if FEATURES[features].deep and embedding.available():
        place.caption("About ten images a second without a GPU, once. It resumes if you leave.")
    return features


def metrics_for(features: str) -> list[str]:
    return [metric for metric in DISTANCES if goes_with(features, metric)]


def show(page: str) -> Choices:
    """The controls that don't matter to this page or classifier are folded away."""
    usual, place = Settings(), st.sidebar
    if page == "regions":  # it has its own points, and draws the classifier's controls itself
        st.session_state["sidebar-top"] = place.container()
        with (folded := place.expander("Image dataset")):
            source, reading = datasets.choose()
            return Choices(source, reading, Settings(_features(folded)))
    with place:
        source, reading = datasets.choose()
    features, classifier = _features(place), controls.classifier(place, usual)
    nearest, linear = (
        (place.container(), place.expander("Linear settings"))
        if page != "linear" and classifier == "knn"
        else (place.container(), place.expander("k-NN settings"))[::-1]
    )
    vote = (
        controls.metric(nearest, usual, metrics_for(features)),
        controls.k(nearest, usual),
        controls.weights(nearest, usual),
    )
    return Choices(
        source, reading, Settings(features, *vote, classifier, *controls.training(linear, usual))
    )
