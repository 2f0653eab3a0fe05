import argparse
import itertools
import json
import sys

from ..data.files import write_atomically
from ..evaluation.export import commands_for, records, results_csv
from ..evaluation.leaderboard import Leaderboard
from ..evaluation.report import html_report
from ..evaluation.scores import CRITERIA
from ..evaluation.splits import LEAVE_ONE_OUT, method_name
from ..evaluation.tuning import USUAL_MAX_K, USUAL_METRICS, Plan, tune, validation_answers
from ..features import FEATURES
from ..model.classifiers import goes_with
from ..neighbors.metrics import DISTANCES
from ..neighbors.voting import WEIGHTINGS
from ..progress import Progress
from ..settings import CLASSIFIERS, PENALTY, RATE
from .options import (
    add_source,
    new_file,
    reading_of,
    split_source,
    whole_number,
)
from .terminal import table


def k_values(text: str) -> list[int]:
    """Read `5`, `1-50` or `1,3,10-12`."""
    values: list[int] = []
    for piece in text.strip(", ").split(","):
        ends = [whole_number(1, 100_000)(end) for end in piece.split("-", 1)]
        values += range(min(ends), max(ends) + 1)
    return values


def fold_count(text: str) -> int:
    return LEAVE_ONE_OUT if text.lower() in ("loo", "leave-one-out") else whole_number(1)(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add = parser.add_argument
    add("--classifier", nargs="+", type=str.lower, choices=CLASSIFIERS, default=["knn"])
    add("--features", nargs="+", type=str.lower, choices=FEATURES, default=["pixels"])
    add("--metric", nargs="+", type=str.lower, choices=DISTANCES, default=USUAL_METRICS)
    add("--k", nargs="+", type=k_values, help=f"such as 1-20 or 1 3 5 (default: 1-{USUAL_MAX_K})")
    add("--weights", nargs="+", type=str.lower, choices=WEIGHTINGS, default=list(WEIGHTINGS))
    add("--rate", nargs="+", type=float, default=[RATE], help="for softmax and svm")
    add("--penalty", nargs="+", type=float, default=[PENALTY], help="for softmax and svm")
    add("--folds", type=fold_count, help="N folds, 1 for a hold-out, or loo (default: by size)")
    add("--criterion", choices=CRITERIA, help="default: balanced if the classes are very uneven")
    add("--seed", type=whole_number(0), default=0, help="for the validation split (default: 0)")
    add("--csv", type=new_file, metavar="FILE", help="write every result to a new CSV file")
    add("--report", type=new_file, metavar="FILE", help="write a new HTML report")


def _as_json(board: Leaderboard, folds: int) -> str:
    results = [
        {**record, "folds": score.fold_accuracies}
        for record, score in zip(records(board), board.ranked, strict=True)
    ]
    about = {
        "validation": method_name(folds),
        "criterion": board.criterion,
        "baseline": board.baselines["accuracy"],
    }
    return json.dumps({**about, "best": results[0], "results": results}, indent=2)


def _as_text(board: Leaderboard, folds: int) -> str:
    rows = [
        [
            str(score.settings),
            str(score.accuracy),
            str(score.balanced),
            "*" * board.ties_best(score),
        ]
        for score in board.ranked[:10]
    ]
    header = ["settings", "accuracy (95%)", "balanced (95%)", ""]
    return (
        f"{table([header, *rows])}\n\n"
        f"Best of {len(board.scores)} by {board.measure}: {board.best.settings}, "
        f"on {board.best.total:,} validation images ({method_name(folds)}).\n"
        f"Always answering the commonest class gets {board.baseline_text}.\n"
        f"* A paired test can't tell {board.rivals} others from the best."
    )


def run(options: argparse.Namespace, progress: Progress) -> str:
    split = split_source(options, progress, options.seed)
    ks = sorted({k for values in options.k or () for k in values})
    plan = Plan(
        options.features,
        options.metric,
        ks,
        options.weights,
        options.folds,
        options.criterion,
        options.classifier,
        options.rate,
        options.penalty,
    )
    board, sweeps = tune(split, plan, progress)
    folds, winner = plan.folds_for(split), board.best.settings
    for features, metric in itertools.product(plan.features, plan.metrics):
        if not goes_with(features, metric):
            print(f"Note: {metric} can't be used with {features}.", file=sys.stderr)
    for sweep in sweeps:
        if sweep.failure:
            print(f"Note: {sweep.settings}: {sweep.failure}", file=sys.stderr)
    if options.csv:
        write_atomically(options.csv, results_csv(board))
    if options.report:
        sweep = next(each for each in sweeps if each.settings == winner.before_voting())
        answers = validation_answers(split, sweep, winner)
        commands = commands_for(options.source, reading_of(options), split, plan, board)
        write_atomically(
            options.report,
            html_report(split, folds, board, answers, commands, progress=progress).encode(
                errors="replace"
            ),
        )
    return _as_json(board, folds) if options.json else _as_text(board, folds)
