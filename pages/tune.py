"""Sweep the settings, watch the validation scores come in, and take one final score."""

import itertools

import streamlit as st

from core.evaluation.leaderboard import Leaderboard
from core.evaluation.splits import method_name
from core.evaluation.tuning import run, training_sweep, validation
from pages.ui import cache, charts, controls, mistakes, panels, progress, results, shell, sweeping
from pages.ui.text import plain

choices = shell.choices()
split, settings = shell.load(choices), choices.settings.essence()

st.title("Tune")
st.markdown(
    "Which distance, and how many neighbours? Each setting is scored on validation images that it "
    "did not learn from. The test images play no part."
)
panels.find_copies(split)
plan, max_k, overlay = sweeping.controls(settings.features)
folds, criterion = plan.folds_for(split), plan.criterion_for(split)

with progress.bar() as report:
    sweeps = [validation(split, each, folds, cache.MAX_K, report) for each in plan.candidates()]
    seen = [training_sweep(split, each.settings, cache.MAX_K) for each in sweeps if overlay]
st.session_state["held"] = sweeps + seen  # so that a full cache can't take them away half done
with st.spinner("Starting…"):
    for sweep in sweeps:  # a first step is brief, and spares drawing an empty chart
        if not sweep.done:
            sweep.advance()
ks = range(1, min(max_k, sweeps[0].max_k) + 1)
board = Leaderboard(sweeps, split.groups(), ks, plan.weightings, criterion)
training = Leaderboard(seen, split.groups(), ks, [settings.weights], criterion) if seen else None
finished = board.finished and (training is None or training.finished)

running = sweeping.status(
    board if finished else None, sweeps + seen, (split.dataset.fingerprint, plan), settings
)
charts.show(charts.score_curves(board, settings.weights, training), "curves")
band = (
    "one standard deviation over the folds"
    if charts.has_spread(board)
    else "a 95% confidence interval"
)
dashed = "Dashed lines score images that the model has learned from: at k = 1 each finds itself. "
st.caption(
    f"k-NN on {plain(split.dataset.name)} as {' and '.join(plan.features)}, "
    f"{method_name(folds)} on {sweeps[0].total:,} images, "
    f"{settings.weights} votes. A band is {band}. {dashed * overlay}"
    "The best is chosen among both kinds of vote."
)

names = ["Leaderboard", "Mistakes", "More data?", "Final score"]
leaders, errors, learning, final = st.tabs(names, key="tab", on_change="rerun", bind="query-params")
if running:
    list(itertools.islice(run(sweeps + seen), len(sweeps)))
    st.rerun()
elif not finished:
    st.caption("These fill in when the sweep has finished.")
elif leaders.open:
    with leaders:
        results.leaderboard(split, plan, board, choices)
elif errors.open:
    with errors:
        st.markdown(f"**{controls.describe(settings)}**, on the validation images.")
        mistakes.show(split.dataset, results.answers(split, plan, settings))
elif learning.open:
    with learning:
        results.more_data(split, settings, criterion)
else:
    with final:
        results.final_score(split, settings, board.best.settings)
