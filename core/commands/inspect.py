import argparse
import json

from ..evaluation.splits import split_dataset
from ..progress import Progress
from .options import add_source, load_source
from .terminal import printable, table

add_arguments = add_source


def run(options: argparse.Namespace, progress: Progress) -> str:
    dataset = load_source(options, progress)
    split = split_dataset(dataset)
    parts = {"train": split.train, "validation": split.validation, "test": split.test}
    if options.json:
        summary = {
            "name": dataset.name,
            "images": len(dataset),
            "shape": dataset.form.shape,
            "classes": dict(zip(dataset.classes, dataset.counts().tolist(), strict=True)),
            "split": {name: len(rows) for name, rows in parts.items()},
            "skipped": [skipped._asdict() for skipped in dataset.skipped],
            "notes": dataset.notes,
        }
        return json.dumps(summary, indent=2)
    counts = [
        [f"{count:,}" for count in [*dataset.counts(rows), len(rows)]] for rows in parts.values()
    ]
    lines = [
        f"{dataset.name}: {len(dataset):,} images, {dataset.form}, {len(dataset.classes)} classes"
    ]
    if dataset.card:
        lines += [f"By {dataset.card.credit}. Licence: {dataset.card.licence}."]
        lines += [
            f"Published: {accuracy:.1%} for {method}" for method, accuracy in dataset.card.published
        ]
    lines += ["", table([["class", *parts], *zip([*dataset.classes, "all"], *counts, strict=True)])]
    lines += [f"\nNote: {note}" for note in dataset.notes]
    if dataset.skipped:
        lines += ["", table([["skipped", "reason"], *dataset.skipped])]
    return printable("\n".join(lines))
