"""The choices that all pages share. Each is bound to the URL, so that a link reproduces them."""

from dataclasses import asdict, dataclass

import streamlit as st

from core.data.source import Reading
from core.features import FEATURES
from core.neighbors.metrics import METRICS
from core.neighbors.voting import WEIGHTINGS
from core.settings import Settings

from . import cache, datasets


@dataclass(frozen=True)
class Choices:
    source: str
    reading: Reading
    settings: Settings


def describe(settings: Settings) -> str:
    return f"{settings.features}, {describe_vote(settings)}"


def describe_vote(settings: Settings) -> str:
    return f"{METRICS[settings.metric].title}, k = {settings.k}, {settings.weights} votes"


def metric_title(metric: str) -> str:
    return METRICS[metric].title


def adopt(settings: Settings) -> None:
    """Make these the shared settings. Call it from a widget's callback."""
    st.session_state.update(asdict(settings))


def show() -> Choices:
    usual = Settings()
    with st.sidebar:
        source, reading = datasets.choose()
        st.subheader("Model")
        features = st.selectbox(
            "Features",
            FEATURES,
            key="features",
            bind="query-params",
            filter_mode=None,
            help="\n".join(f"- **{name}**: {each.meaning}" for name, each in FEATURES.items()),
        )
        metric = st.selectbox(
            "Distance",
            METRICS,
            index=list(METRICS).index(usual.metric),
            format_func=metric_title,
            key="metric",
            bind="query-params",
            filter_mode=None,
            help="\n".join(f"- **{each.title}**: {each.meaning}" for each in METRICS.values()),
        )
        k = st.slider("Neighbours (k)", 1, cache.MAX_K, usual.k, key="k", bind="query-params")
        weights = st.segmented_control(
            "Votes",
            WEIGHTINGS,
            default=usual.weights,
            required=True,
            key="weights",
            bind="query-params",
            width="stretch",
            help="\n".join(f"- **{name}**: {meaning}" for name, meaning in WEIGHTINGS.items()),
        )
    return Choices(source, reading, Settings(features, metric, k, weights))
