"""Results as CSV, and the command that reproduces them."""

import csv
import io
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from ..data.source import Reading
from .leaderboard import Leaderboard
from .scores import Estimate
from .splits import LEAVE_ONE_OUT, Split
from .tuning import Plan


def as_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 that spreadsheets recognise, with an apostrophe before text they'd run as a formula."""

    def safe(cell: object) -> object:
        risky = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@"))
        return f"'{cell}" if risky else cell

    text = io.StringIO()
    csv.writer(text).writerows(map(safe, row) for row in [header, *rows])
    return text.getvalue().encode("utf-8-sig")


def estimate_fields(name: str, estimate: Estimate) -> dict[str, float]:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def records(board: Leaderboard) -> list[dict[str, object]]:
    """Every setting's figures, the best first."""
    return [
        {
            **asdict(score.settings),
            **estimate_fields("accuracy", score.accuracy),
            **estimate_fields("balanced", score.balanced),
            "baseline": board.baselines["accuracy"],
            "balanced_baseline": board.baselines["balanced"],
            "correct": score.correct,
            "total": score.total,
            "p_value": board.p_values[score.settings],
            "ties_best": board.ties_best(score),
        }
        for score in board.ranked
    ]


def results_csv(board: Leaderboard) -> bytes:
    rows = records(board)
    return as_csv(list(rows[0]), (list(row.values()) for row in rows))


def _command(verb: str, source: str, reading: Reading, options: dict[str, Sequence[object]]) -> str:
    words, usual = (
        ["nearsight", verb, f"./{source}" if source.startswith("-") else source],
        Reading(),
    )
    words += ["--coarse"] * reading.coarse + {None: [], True: ["--colour"], False: ["--grey"]}[
        reading.colour
    ]
    for name in "size", "fit", "classes", "per_class":
        if (value := getattr(reading, name)) != getattr(usual, name):
            options[name.replace("_", "-")] = value if isinstance(value, tuple) else [value]
    for name, values in options.items():
        words += [f"--{name}", *map(str, values)]
    return shlex.join(words)


def commands_for(
    source: str, reading: Reading, split: Split, plan: Plan, board: Leaderboard
) -> list[str]:
    """The command that repeats this tuning, and the one that gives its winner a final score."""
    ks, folds = sorted({score.settings.k for score in board.scores}), plan.folds_for(split)
    options: dict[str, Sequence[object]] = {
        "features": plan.features,
        "metric": plan.metrics,
        "k": [f"{ks[0]}-{ks[-1]}"] if len(ks) == ks[-1] - ks[0] + 1 else ks,
        "weights": plan.weightings,
        "folds": ["loo" if folds == LEAVE_ONE_OUT else folds],
        "criterion": [board.criterion],
        "seed": [split.seed],
    }
    winner: dict[str, Sequence[object]] = {
        name: [value] for name, value in asdict(board.best.settings).items()
    }
    return [
        _command("tune", source, reading, options),
        _command("evaluate", source, reading, winner),
    ]
