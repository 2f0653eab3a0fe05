"""The Tune page's controls, and the bar that shows its progress and then its winner."""

from collections.abc import Sequence

import streamlit as st

from core.evaluation.leaderboard import Leaderboard
from core.evaluation.splits import HOLD_OUT, LEAVE_ONE_OUT
from core.evaluation.tuning import USUAL_METRICS, Plan, Validation, share_done
from core.features import FEATURES
from core.neighbors.metrics import DISTANCES
from core.settings import Settings

from . import cache
from .controls import KEPT, adopt_button, describe, metric_title

_FOLDS = {
    "Auto": None,
    "Hold-out": HOLD_OUT,
    "5-fold": 5,
    "10-fold": 10,
    "Leave-one-out": LEAVE_ONE_OUT,
}
_CRITERIA = {"Auto": None, "Accuracy": "accuracy", "Balanced": "balanced"}


def controls(chosen: str) -> tuple[Plan, int, bool]:
    """The plan, the largest k to show, and whether to overlay the training accuracy."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        metrics = st.pills(
            "Distances to compare", DISTANCES, selection_mode="multi", default=USUAL_METRICS,
            format_func=metric_title, key="compare", **KEPT,
        )  # fmt: skip
        method = st.selectbox(
            "Validation", _FOLDS, key="validation", width=160, filter_mode=None, **KEPT,
            help="Hold-out validates on one part of the images. With folds, each part takes its "
            "turn, and with leave-one-out each image does. Auto goes by the dataset's size.",
        )  # fmt: skip
        overlay = st.toggle("Training accuracy", key="training", **KEPT)
        with st.popover("More"):
            features = st.pills(
                "Other features to compare",
                FEATURES,
                selection_mode="multi",
                wrap=True,
                key="try",
                **KEPT,
            )
            max_k = st.slider("Largest k", 5, cache.MAX_K, 30, 5, key="max_k", **KEPT)
            criterion = st.segmented_control(
                "Judge by", _CRITERIA, default="Auto", required=True, key="criterion", **KEPT,
                help="Balanced accuracy is the mean of the classes' own accuracies. "
                "Auto takes it when the classes are very uneven.",
            )  # fmt: skip
    if not metrics:
        st.info("Choose at least one distance.")
        st.stop()
    plan = Plan(
        [name for name in FEATURES if name in (*features, chosen)],
        [name for name in DISTANCES if name in metrics],
        folds=_FOLDS[method],
        criterion=_CRITERIA[criterion],
    )
    return plan, max_k, overlay


def _winner(board: Leaderboard, settings: Settings) -> None:
    best = board.best
    measure = board.measure.capitalize()
    estimate = best.by(board.criterion)
    st.markdown(
        f"Best: **{describe(best.settings)}**  \n"
        f"{measure} **{estimate.value:.1%}** "
        f"({estimate.interval}). Always answering the commonest class gets {board.baseline_text}.",
        width="stretch",
    )
    adopt_button(best.settings, settings)


def status(
    board: Leaderboard | None, sweeps: Sequence[Validation], request: object, settings: Settings
) -> bool:
    """Show the finished board's winner, or else the progress. Returns whether to go on sweeping."""
    stopped = st.session_state.get("stopped") == request
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        if board:
            _winner(board, settings)
            return False
        share = share_done(sweeps)
        st.progress(
            share,
            f"{'Stopped' if stopped else 'Validating'}: "
            f"{int(share * sweeps[0].total):,} of {sweeps[0].total:,} images",
        )
        st.button(
            "Resume" if stopped else "Stop",
            key="resume" if stopped else "stop",
            icon=":material/play_arrow:" if stopped else ":material/stop:",
            on_click=st.session_state.update,
            args=({"stopped": None if stopped else request},),
        )
    return not stopped
