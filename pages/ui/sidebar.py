"""The choices that all pages share. Each is bound to the URL, so that a link reproduces them."""

from dataclasses import dataclass

import streamlit as st

from core.data.source import Reading
from core.evaluation.watching import PENALTIES, RATES
from core.features import FEATURES, embedding
from core.model.classifiers import goes_with
from core.neighbors.metrics import DISTANCES
from core.neighbors.voting import WEIGHTINGS
from core.settings import CLASSIFIERS, DEEPEST, Settings

from . import controls, datasets
from .text import plain

PARTS = ("data", "features", "classifier", "nearest", "linear")


@dataclass(frozen=True)
class Choices:
    source: str
    reading: Reading
    settings: Settings


def _read_link() -> None:
    """Take a typed link in any case and in the command line's words, and say what it can't have."""
    known: dict[str, dict[str, object]] = {
        "data": {name: name for name in datasets.offered()},
        "features": {
            spelling: name for name in FEATURES for spelling in (name, name.replace("+", " "))
        },
        "classifier": {
            spelling: name for name, kind in CLASSIFIERS.items() for spelling in (name, kind.title)
        },
        "metric": {name: name for name in DISTANCES},
        "k": {str(k): k for k in range(1, DEEPEST + 1)},
        "weights": {name: name for name in WEIGHTINGS},
        "rate": {spelling: rate for rate in RATES for spelling in (f"{rate:g}", str(rate))},
        "penalty": {spelling: each for each in PENALTIES for spelling in (f"{each:g}", str(each))},
    }
    for key, options in known.items():
        if (asked := st.query_params.get(key)) is not None:
            values = {spelling.casefold(): value for spelling, value in options.items()}
            if (value := options.get(asked, values.get(asked.casefold()))) is not None:
                st.session_state[key] = value
            else:
                st.toast(
                    plain(f"This link asks for {key} = {asked[:40]}, which is not on offer here."),
                    duration="infinite",
                )


def hide(*parts: str) -> None:
    controls.hide(*(f"sidebar-{part}" for part in parts))


def show(page: str) -> Choices:
    if "last-page" not in st.session_state:
        _read_link()
    elif st.session_state["last-page"] != page:
        # Streamlit loses the address's values if a page is left before it has been drawn once.
        lost = (
            key
            for key in ("data", "size", "colour", "fit", *vars(Settings()))
            if key not in st.query_params
        )
        st.session_state.update(
            {key: st.session_state[key] for key in lost if key in st.session_state}
        )
    st.session_state["last-page"] = page
    st.session_state["sidebar-top"] = st.sidebar.container()  # for a page's own controls
    usual, places = (
        Settings(),
        {part: st.sidebar.container(key=f"sidebar-{part}") for part in PARTS},
    )
    with places["data"]:
        source, reading = datasets.choose()
    features = places["features"].selectbox(
        "Features", FEATURES, key="features", filter_mode=None, **controls.LINKED,
        help=controls.listing({name: each.meaning for name, each in FEATURES.items()}),
    )  # fmt: skip
    if FEATURES[features].deep and embedding.available():
        places["features"].caption(
            "About ten images a second without a GPU, once. It resumes if you leave."
        )
    classifier = controls.classifier(places["classifier"], usual)
    metrics = [metric for metric in DISTANCES if goes_with(features, metric)]
    vote = (
        controls.metric(places["nearest"], usual, metrics),
        controls.k(places["nearest"], usual),
        controls.weights(places["nearest"], usual),
    )
    training = controls.training(places["linear"], usual)
    if page != "linear":
        hide("linear" if classifier == "knn" else "nearest")
    return Choices(source, reading, Settings(features, *vote, classifier, *training))
