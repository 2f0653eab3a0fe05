import argparse
import json

from ..evaluation.export import estimate_fields
from ..evaluation.ledger import summary
from ..evaluation.tuning import final_answers
from ..progress import Progress
from ..settings import CLASSIFIERS
from .options import add_model, add_source, settings_of, split_source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source(parser)
    add_model(parser)


def run(options: argparse.Namespace, progress: Progress) -> str:
    split = split_source(options, progress)
    settings = settings_of(options, split, progress)
    answers = final_answers(split, settings, progress)
    if not options.json:
        title = CLASSIFIERS[settings.classifier].title
        model = f"{title} ({settings}), trained on {len(split.development):,} images"
        return "\n".join([model, *summary(split, answers), "Ranges are 95% confidence intervals."])
    figures = {
        "correct": int(answers.right.sum()),
        "total": len(answers.rows),
        **estimate_fields("accuracy", answers.estimate("accuracy")),
        **estimate_fields("balanced", answers.estimate("balanced")),
        "baseline": answers.exam.baseline(split.labels, "accuracy"),
        "left_out_of_training": [split.dataset.path(row) for row in split.left_out.tolist()],
    }
    return json.dumps(figures | settings.record, indent=2)
