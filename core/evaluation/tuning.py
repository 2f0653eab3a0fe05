"""Choosing settings for a dataset on its validation images, and scoring them on its test images."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..data.dataset import Dataset
from ..errors import InputError, look_up
from ..features import FEATURES
from ..model import Model
from ..neighbors.search import checked_k
from ..neighbors.voting import WEIGHTINGS
from ..progress import Progress, quiet
from ..settings import Settings
from .splits import Split, make_folds
from .sweep import Score, Sweep, best, largest_k, run

USUAL_METRICS = ("l1", "l2", "cosine")
USUAL_MAX_K = 50


@dataclass(frozen=True)
class Grid:
    """The settings to try."""

    features: Sequence[str] = ("pixels",)
    metrics: Sequence[str] = USUAL_METRICS
    ks: Sequence[int] | None = None  # 1 to USUAL_MAX_K, or as far as the data allows
    weightings: Sequence[str] = tuple(WEIGHTINGS)


def start_sweep(
    dataset: Dataset, split: Split, features: str, metric: str, max_k: int, folds: int, seed: int
) -> Sweep:
    """A sweep up to `max_k`, or as far as the data allows, that is given no test image."""
    dataset.require_classes()
    labels = dataset.labels[split.development]
    numbers = make_folds(labels, split.held_out, folds, seed)
    rows = look_up(FEATURES, features, "features")(dataset.take(split.development))
    return Sweep(rows, labels, numbers, metric, min(max_k, largest_k(numbers)))


def tune(
    dataset: Dataset,
    split: Split,
    grid: Grid,
    folds: int = 1,
    seed: int = 0,
    progress: Progress = quiet,
) -> list[Score]:
    """Score every setting of the grid."""
    wanted = max(grid.ks) if grid.ks else USUAL_MAX_K
    sweeps = [
        start_sweep(dataset, split, features, metric, wanted, folds, seed)
        for features in dict.fromkeys(grid.features)
        for metric in dict.fromkeys(grid.metrics)
    ]
    if grid.ks:
        checked_k(wanted, sweeps[0].max_k)
    for share in run(sweeps):
        progress("Validating", round(100 * share), 100)
    ks = grid.ks or range(1, sweeps[0].max_k + 1)
    return [score for sweep in sweeps for score in sweep.scores(ks, dict.fromkeys(grid.weightings))]


def complete_settings(
    dataset: Dataset,
    split: Split,
    features: str | None,
    metric: str | None,
    k: int | None,
    weights: str,
    progress: Progress = quiet,
) -> Settings:
    """Fill in what is None: from a catalogue dataset's card, or else by what wins on validation."""
    usual = dataset.card.defaults if dataset.card else Settings()
    settings = Settings(features or usual.features, metric or usual.metric, k or usual.k, weights)
    if dataset.card or (metric and k):
        return settings
    grid = Grid([settings.features], ks=[k] if k else None, weightings=[weights])
    grid = replace(grid, metrics=[metric]) if metric else grid
    return best(tune(dataset, split, grid, progress=progress)).settings


def count_correct(
    dataset: Dataset, split: Split, settings: Settings, progress: Progress = quiet
) -> int:
    """Train on everything but the test images, and count how many of those come out right."""
    dataset.require_classes()
    if not len(split.test):
        raise InputError("There are too few images to set any aside for testing.")
    model, correct = Model.fit(dataset, split.development, settings), 0
    for first in range(0, len(split.test), 5000):
        progress("Testing", first, len(split.test))
        rows = split.test[first : first + 5000]
        correct += int((model.predict(dataset.take(rows)).labels == dataset.labels[rows]).sum())
    return correct
