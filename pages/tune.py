"""Sweep k and the metric, and watch the validation accuracy come in."""

import itertools

import streamlit as st

from core.evaluation.sweep import best, run
from core.evaluation.tuning import USUAL_METRICS
from core.neighbors.metrics import METRICS
from core.neighbors.voting import WEIGHTINGS
from pages.ui import cache, charts, shell, sidebar
from pages.ui.text import plain

FOLDS = {"Hold-out": 1, "5-fold": 5, "10-fold": 10}

dataset, _, settings = shell.data_and_settings()

st.title("Tune")
st.markdown(
    "Which distance, and how many neighbours? Each setting is scored on validation images that it "
    "did not learn from. The test images play no part."
)

with st.container(horizontal=True, gap="medium"):
    metrics = st.pills(
        "Distances to compare",
        METRICS,
        selection_mode="multi",
        default=USUAL_METRICS,
        format_func=sidebar.metric_title,
        key="compare",
        bind="query-params",
    )
    method = st.segmented_control(
        "Validation",
        FOLDS,
        default="Hold-out",
        required=True,
        key="validation",
        bind="query-params",
        help="Hold-out validates on one part of the images. With folds, each part takes its turn.",
    )
    max_k = st.slider(
        "Largest k", 5, cache.MAX_K, 30, 5, key="max_k", bind="query-params", width=220
    )

if not metrics:
    st.info("Choose at least one distance to compare.")
    st.stop()

request = (dataset.fingerprint, tuple(metrics), method)
sweeps = [cache.sweep(dataset, metric, FOLDS[method]) for metric in METRICS if metric in metrics]
done, total = sum(sweep.done for sweep in sweeps), sum(sweep.total for sweep in sweeps)
finished, stopped = done == total, st.session_state.get("stopped") == request
ks = range(1, min(max_k, sweeps[0].max_k) + 1)
scores = [score for sweep in sweeps for score in sweep.scores(ks, WEIGHTINGS)]
winner = best(scores) if finished else None

with st.container(border=True, horizontal=True, vertical_alignment="center"):
    if winner:
        spread = f" ± {100 * winner.spread:.1f} over the folds" if FOLDS[method] > 1 else ""
        st.markdown(
            f"Best: **{sidebar.describe(winner.settings)}**, "
            f"with **{winner.accuracy:.1%}**{spread}",
            width="stretch",
        )
        in_use = winner.settings == settings
        st.button(
            "In use" if in_use else "Use these settings",
            key="adopt",
            type="primary",
            icon=":material/check:",
            disabled=in_use,
            on_click=sidebar.adopt,
            args=(winner.settings,),
        )
    else:
        state = "Stopped" if stopped else "Validating"
        st.progress(done / total, f"{state}: {done // len(sweeps):,} of {sweeps[0].total:,} images")
        st.button(
            "Resume" if stopped else "Stop",
            key="resume" if stopped else "stop",
            icon=":material/play_arrow:" if stopped else ":material/stop:",
            on_click=st.session_state.update,
            args=({"stopped": None if stopped else request},),
        )

charts.show(charts.accuracy_curves(scores, settings.weights, winner), "curves")
st.caption(
    f"{plain(dataset.name)}, {sweeps[0].total:,} validation images, {settings.weights} votes. "
    + ("A band is one standard deviation over the folds. " if FOLDS[method] > 1 else "")
    + "The best is chosen among both kinds of vote."
)

if not finished and not stopped:
    list(itertools.islice(run(sweeps), len(sweeps)))
    st.rerun()
