"""Options that several commands share."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import fields

from ..data.catalogue import CATALOGUE
from ..data.dataset import Dataset
from ..data.form import FITS
from ..data.loading import load_dataset
from ..data.readers.places import PRESETS
from ..data.source import MAX_SIDE, Reading
from ..progress import Progress
from .terminal import printable


def whole_number(least: int, most: int = 10**9) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.strip().isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a whole number from {least} to {most:,}"
            )
        return int(text)

    return parse


def add_source(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help=f"a path, or one of: {', '.join(CATALOGUE)}"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    images = parser.add_argument_group(
        "working images", "What is left out is chosen to suit the data."
    )
    images.add_argument("--size", type=whole_number(1, MAX_SIDE), help="their side in pixels")
    images.add_argument("--colour", "--color", action="store_true", default=None)
    images.add_argument("--grey", "--gray", action="store_false", dest="colour", default=None)
    images.add_argument(
        "--fit", choices=FITS, default="crop", help="how others become square (default: crop)"
    )
    add = parser.add_argument_group("particular datasets").add_argument
    add("--coarse", action="store_true", help="CIFAR-100: use the 20 coarse labels")
    add(
        "--classes",
        nargs="+",
        default=(),
        metavar="NAME",
        help=f"Places365: these classes, or {', '.join(PRESETS)} (default: all)",
    )
    add(
        "--per-class",
        type=whole_number(1),
        default=Reading().per_class,
        metavar="N",
        help="Places365: at most this many images of each (default: %(default)s)",
    )


def load_source(options: argparse.Namespace, progress: Progress) -> Dataset:
    reading = {field.name: getattr(options, field.name) for field in fields(Reading)}
    return load_dataset(options.source, progress=progress, **reading)


def warn_about(dataset: Dataset) -> None:
    """Tell standard error what a score's reader should know about the data behind it."""
    skipped = (
        [f"{len(dataset.skipped):,} left out; `nearsight inspect` lists them."]
        if dataset.skipped
        else []
    )
    dataset.require_classes()
    for note in [*dataset.notes, *skipped]:
        print(f"Note: {printable(note)}", file=sys.stderr)
