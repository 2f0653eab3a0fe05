import argparse
import json
from dataclasses import asdict

from ..evaluation.splits import split_dataset
from ..evaluation.sweep import Score, best
from ..evaluation.tuning import USUAL_MAX_K, USUAL_METRICS, Grid, tune
from ..features import FEATURES
from ..neighbors.metrics import METRICS
from ..neighbors.voting import WEIGHTINGS
from ..progress import Progress
from .options import add_source, load_source, warn_about, whole_number
from .terminal import table


def k_values(text: str) -> list[int]:
    """Read `5`, `1-50` or `1,3,10-12`."""
    values: list[int] = []
    for piece in text.strip(", ").split(","):
        ends = [whole_number(1, 100_000)(end) for end in piece.split("-", 1)]
        values += range(min(ends), max(ends) + 1)
    return values


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add = parser.add_argument
    add("--features", nargs="+", type=str.lower, choices=FEATURES, default=["pixels"])
    add("--metric", nargs="+", type=str.lower, choices=METRICS, default=USUAL_METRICS)
    add("--k", nargs="+", type=k_values, help=f"such as 1-20 or 1 3 5 (default: 1-{USUAL_MAX_K})")
    add("--weights", nargs="+", type=str.lower, choices=WEIGHTINGS, default=list(WEIGHTINGS))
    add("--folds", type=whole_number(1), default=1, help="cross-validate; 1 is a single hold-out")
    add("--seed", type=whole_number(0), default=0, help="for the validation split (default: 0)")


def _as_json(score: Score) -> dict[str, object]:
    figures = {"accuracy": score.accuracy, "correct": score.correct, "total": score.total}
    return {**asdict(score.settings), **figures, "folds": score.fold_accuracies}


def run(options: argparse.Namespace, progress: Progress) -> str:
    dataset = load_source(options, progress)
    warn_about(dataset)
    ks = sorted({k for values in options.k or () for k in values})
    grid = Grid(options.features, options.metric, ks, options.weights)
    split = split_dataset(dataset, options.seed)
    scores = tune(dataset, split, grid, options.folds, options.seed, progress)
    winner = best(scores)
    if options.json:
        return json.dumps(
            {"best": _as_json(winner), "results": list(map(_as_json, scores))}, indent=2
        )
    rows = [
        [*map(str, asdict(score.settings).values()), f"{score.accuracy:.2%}"]
        for score in sorted(scores, key=lambda score: (-score.accuracy, score.settings.k))[:10]
    ]
    return (
        f"{table([['features', 'metric', 'k', 'weights', 'accuracy'], *rows])}\n\n"
        f"Best of {len(scores)}: {winner.settings}, with {winner.accuracy:.2%} "
        f"of {winner.total:,} validation images."
    )
