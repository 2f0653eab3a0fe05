"""The widgets that choose a classifier. Each is bound to the URL, so that a link reproduces it."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.evaluation.watching import PENALTIES, RATES
from core.neighbors.metrics import DISTANCES
from core.neighbors.voting import WEIGHTINGS
from core.settings import CLASSIFIERS, Settings

from .cache import MAX_K

LINKED: dict[str, Any] = {"bind": "query-params"}
KEPT: dict[str, Any] = {**LINKED, "persist_state": "session"}  # while it is off the screen too


def listing(meanings: dict[str, str]) -> str:
    return "\n".join(f"- **{name}**: {meaning}" for name, meaning in meanings.items())


def metric_title(metric: str) -> str:
    return DISTANCES[metric].title


def classifier_title(classifier: str) -> str:
    return CLASSIFIERS[classifier].title


def describe_classifier(settings: Settings) -> str:
    if settings.linear:
        title = classifier_title(settings.classifier)
        return f"{title}, rate {settings.rate:g}, penalty {settings.penalty:g}"
    return f"{metric_title(settings.metric)}, k = {settings.k}, {settings.weights} votes"


def describe(settings: Settings) -> str:
    return f"{settings.features}, {describe_classifier(settings)}"


def adopt(settings: Settings) -> None:
    """Make these the shared settings. Call it from a widget's callback."""
    st.session_state.update(settings.used)


def adopt_button(wanted: Settings, current: Settings, key: str = "adopt") -> None:
    in_use = wanted.essence() == current.essence()
    st.button(
        "In use" if in_use else "Use these settings", key=key, type="primary",
        icon=":material/check:", disabled=in_use, on_click=adopt, args=(wanted,),
    )  # fmt: skip


def classifier(place: DeltaGenerator, usual: Settings, prefix: str = "") -> str:
    return place.segmented_control(
        "Classifier", CLASSIFIERS, default=usual.classifier, required=True,
        format_func=classifier_title, key=f"{prefix}classifier", width="stretch", **LINKED,
        label_visibility="visible" if place is st.sidebar else "collapsed",
        help=listing({kind.title: kind.meaning for kind in CLASSIFIERS.values()}),
    )  # fmt: skip


def metric(place: DeltaGenerator, usual: Settings, metrics: Sequence[str], prefix: str = "") -> str:
    return place.selectbox(
        "Distance", metrics, metrics.index(usual.metric), metric_title, f"{prefix}metric",
        filter_mode=None, **LINKED,
        help=listing({DISTANCES[name].title: DISTANCES[name].meaning for name in metrics}),
    )  # fmt: skip


def k(place: DeltaGenerator, usual: Settings, prefix: str = "") -> int:
    return place.slider("Neighbours (k)", 1, MAX_K, usual.k, key=f"{prefix}k", **LINKED)


def weights(place: DeltaGenerator, usual: Settings, prefix: str = "") -> str:
    return place.segmented_control(
        "Votes", WEIGHTINGS, default=usual.weights, required=True, key=f"{prefix}weights",
        width="stretch", help=listing(WEIGHTINGS), **LINKED,
    )  # fmt: skip


def training(place: DeltaGenerator, usual: Settings, prefix: str = "") -> tuple[float, float]:
    """The learning rate and the penalty."""
    rate = place.select_slider(
        "Learning rate", RATES, usual.rate, "{:g}".format, f"{prefix}rate", **LINKED,
        help="The length of each step. Too short never arrives, and too long overshoots.",
    )  # fmt: skip
    penalty = place.select_slider(
        "Penalty", PENALTIES, usual.penalty, "{:g}".format, f"{prefix}penalty", **LINKED,
        help="L2 regularisation. It keeps the weights small, so that they fit less of the noise.",
    )  # fmt: skip
    return rate, penalty
