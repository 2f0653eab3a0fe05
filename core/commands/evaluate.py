import argparse
import json
from dataclasses import asdict

from ..evaluation.splits import split_dataset
from ..evaluation.tuning import complete_settings, count_correct
from ..features import FEATURES
from ..neighbors.metrics import METRICS
from ..neighbors.voting import WEIGHTINGS
from ..progress import Progress
from .options import add_source, load_source, warn_about, whole_number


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
    dataset = load_source(options, progress)
    warn_about(dataset)
    split = split_dataset(dataset)
    given = (options.features, options.metric, options.k, options.weights)
    settings = complete_settings(dataset, split, *given, progress)
    correct, total = count_correct(dataset, split, settings, progress), len(split.test)
    if options.json:
        figures = {"correct": correct, "total": total, "accuracy": correct / total}
        return json.dumps(
            {**figures, "classifier": options.classifier, **asdict(settings)}, indent=2
        )
    return (
        f"k-NN ({settings}), trained on {len(split.development):,} images\n"
        f"Test accuracy {correct / total:.2%}: {correct:,} of {total:,}"
    )
