"""Choosing settings for a dataset on its validation images, and scoring them on its test images."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError, look_up
from ..features import FEATURES
from ..model import Model
from ..neighbors.search import checked_k
from ..neighbors.voting import WEIGHTINGS
from ..progress import Progress, quiet
from ..settings import Settings
from .leaderboard import Leaderboard
from .scores import Answers, Exam, usual_criterion
from .splits import NEVER, Split
from .sweep import Sweep, run

USUAL_METRICS = ("l1", "l2", "cosine")
USUAL_MAX_K = 50


@dataclass(frozen=True)
class Plan:
    """The settings to try, and how to judge them. Where a choice is None, the data decides."""

    features: Sequence[str] = ("pixels",)
    metrics: Sequence[str] = USUAL_METRICS
    ks: Sequence[int] | None = None  # 1 to USUAL_MAX_K, or as far as the data allows
    weightings: Sequence[str] = tuple(WEIGHTINGS)
    folds: int | None = None  # or HOLD_OUT or LEAVE_ONE_OUT
    criterion: str | None = None

    def folds_for(self, split: Split) -> int:
        refits = any(look_up(FEATURES, name, "features").fit for name in self.features)
        return split.usual_folds(refits) if self.folds is None else self.folds

    def criterion_for(self, split: Split) -> str:
        return self.criterion or usual_criterion(split.dataset.labels[split.development])


def _sweep(
    split: Split, folds: np.ndarray, features: str, metric: str, max_k: int, peek: bool
) -> Sweep:
    """No sweep is ever given a test image."""
    dataset, rows = split.dataset, split.development
    dataset.require_classes()
    return Sweep(split.images, dataset.labels[rows], folds, features, metric, max_k, peek)


def validation_sweep(split: Split, folds: int, features: str, metric: str, max_k: int) -> Sweep:
    return _sweep(split, split.folds(folds), features, metric, max_k, peek=False)


def training_sweep(split: Split, features: str, metric: str, max_k: int) -> Sweep:
    """Scores up to 2,000 images with a model that has learned from them."""
    chosen = np.random.default_rng(0).permutation(len(split.development)) < 2000
    return _sweep(split, np.where(chosen, 0, NEVER), features, metric, max_k, peek=True)


def finish(sweeps: Sequence[Sweep], progress: Progress) -> None:
    for share in run(sweeps):
        progress("Validating", round(100 * share), 100)


def tune(split: Split, plan: Plan, progress: Progress = quiet) -> tuple[Leaderboard, list[Sweep]]:
    """Score every setting of the plan."""
    groups, max_k = split.groups(progress), max(plan.ks) if plan.ks else USUAL_MAX_K
    sweeps = [
        validation_sweep(split, plan.folds_for(split), features, metric, max_k)
        for features in dict.fromkeys(plan.features)
        for metric in dict.fromkeys(plan.metrics)
    ]
    ks = plan.ks or range(1, sweeps[0].max_k + 1)
    checked_k(max(ks), sweeps[0].max_k)  # before the work, not after
    finish(sweeps, progress)
    weightings = list(dict.fromkeys(plan.weightings))
    return Leaderboard(sweeps, groups, ks, weightings, plan.criterion_for(split)), sweeps


def validation_answers(split: Split, sweep: Sweep, k: int, weights: str) -> Answers:
    """One setting's answers, from a finished sweep."""
    exam = Exam(sweep.labels[sweep.queries], split.groups()[sweep.queries])
    predicted = sweep.answers([k], weights, sweep.total)[:, 0].astype(np.int64)
    rows = split.development
    return Answers(rows[sweep.queries], exam, predicted, rows.take(sweep.neighbors[:, :k]))


def complete_settings(
    split: Split,
    features: str | None,
    metric: str | None,
    k: int | None,
    weights: str,
    progress: Progress = quiet,
) -> Settings:
    """Fill in what is None: from a catalogue dataset's card, or else by what wins on validation."""
    card = split.dataset.card
    usual = card.defaults if card else Settings()
    settings = Settings(features or usual.features, metric or usual.metric, k or usual.k, weights)
    if card or (metric and k):
        return settings
    plan = Plan([settings.features], ks=[k] if k else None, weightings=[weights])
    return tune(split, replace(plan, metrics=[metric]) if metric else plan, progress)[
        0
    ].best.settings


def final_answers(split: Split, settings: Settings, progress: Progress = quiet) -> Answers:
    """Train on everything but the test images, and answer for those."""
    dataset, test = split.dataset, split.test
    dataset.require_classes()
    if not len(test):
        raise InputError("There are too few images to set any aside for testing.")
    model, batches = Model.fit(dataset, split.development, settings, split.images), []
    for first in range(0, len(test), 5000):
        progress("Testing", first, len(test))
        predictions = model.predict(dataset.take(test[first : first + 5000]))
        batches.append((predictions.labels, predictions.neighbors))
    predicted, neighbors = map(np.concatenate, zip(*batches, strict=True))
    return Answers(test, Exam(dataset.labels[test], split.test_groups()), predicted, neighbors)
