import argparse
import json

from ..evaluation.export import estimate_fields
from ..evaluation.perturbations import PERTURBATIONS
from ..evaluation.robustness import STRENGTHS, about, as_rows, places_for, robustness
from ..evaluation.scores import usual_criterion
from ..progress import Progress
from .options import add_model, add_source, settings_of, split_source
from .terminal import table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_model(parser)
    parser.add_argument(
        "--change", nargs="+", type=str.lower, choices=PERTURBATIONS, default=list(PERTURBATIONS),
        help="default: all",
    )  # fmt: skip


def run(options: argparse.Namespace, progress: Progress) -> str:
    split = split_source(options, progress)
    settings = settings_of(options, split, progress)
    scores = robustness(split, settings, options.change, progress)
    if not options.json:
        return f"{table(as_rows(scores))}\n\n{about(split, settings, scores)}"
    results = [
        {"change": change, "strength": strength, **estimate_fields("score", score)}
        for change in scores
        for strength, score in zip(STRENGTHS, scores[change], strict=True)
    ]
    facts = {
        "criterion": usual_criterion(split.labels),
        "images": len(places_for(split, settings.features)),
    }
    return json.dumps({**settings.record, **facts, "results": results}, indent=2)
