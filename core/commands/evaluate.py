import argparse
import json
from dataclasses import asdict

from ..evaluation.export import estimate_fields
from ..evaluation.ledger import summary
from ..evaluation.tuning import complete_settings, final_answers
from ..features import FEATURES
from ..neighbors.metrics import METRICS
from ..neighbors.voting import WEIGHTINGS
from ..progress import Progress
from .options import add_source, split_source, whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add = parser.add_argument_group(
        "model",
        "What is left out comes from a catalogue dataset's defaults, or wins on validation.",
    ).add_argument
    add("--classifier", type=str.lower, choices=["knn"], default="knn")
    add("--features", type=str.lower, choices=FEATURES)
    add("--metric", type=str.lower, choices=METRICS)
    add("--k", type=whole_number(1))
    add("--weights", type=str.lower, choices=WEIGHTINGS, default="uniform")


def run(options: argparse.Namespace, progress: Progress) -> str:
    split = split_source(options, progress)
    settings = complete_settings(
        split, options.features, options.metric, options.k, options.weights, progress
    )
    answers = final_answers(split, settings, progress)
    if not options.json:
        model = f"k-NN ({settings}), trained on {len(split.development):,} images"
        return "\n".join([model, *summary(split, answers), "Ranges are 95% confidence intervals."])
    figures = {
        "correct": int(answers.right.sum()),
        "total": len(answers.rows),
        **estimate_fields("accuracy", answers.estimate("accuracy")),
        **estimate_fields("balanced", answers.estimate("balanced")),
        "baseline": answers.exam.baseline(split.dataset.labels[split.development], "accuracy"),
        "left_out_of_training": [split.dataset.path(row) for row in split.left_out.tolist()],
    }
    return json.dumps({**figures, "classifier": options.classifier, **asdict(settings)}, indent=2)
