"""Options that several commands share."""

import argparse
import os
import sys
from collections.abc import Callable
from dataclasses import asdict, fields
from pathlib import Path

from ..data.catalogue import CATALOGUE
from ..data.dataset import Dataset
from ..data.form import FITS
from ..data.loading import load_dataset
from ..data.readers.places import PRESETS
from ..data.source import MAX_SIDE, Reading
from ..errors import InputError
from ..evaluation.splits import Split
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


def reading_of(options: argparse.Namespace) -> Reading:
    return Reading(**{field.name: getattr(options, field.name) for field in fields(Reading)})


def load_source(options: argparse.Namespace, progress: Progress) -> Dataset:
    return load_dataset(options.source, progress=progress, **asdict(reading_of(options)))


def split_source(options: argparse.Namespace, progress: Progress, seed: int = 0) -> Split:
    """Load and split, and tell standard error what a score's reader should know of the data."""
    dataset = load_source(options, progress)
    dataset.require_classes()
    split = Split(dataset, seed, progress)
    skipped = f"Files skipped: {len(dataset.skipped):,}. `nearsight inspect` lists them."
    for note in [*dataset.notes, *split.notes, *[skipped] * bool(dataset.skipped)]:
        print(f"Note: {printable(note)}", file=sys.stderr)
    return split


def new_file(text: str) -> Path:
    """An output's path, checked before the work, so that `--csv labels.csv` loses nothing."""
    if os.path.lexists(text):
        raise argparse.ArgumentTypeError(f"{text!r} exists already, and is not overwritten")
    if not Path(text).parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {str(Path(text).parent)!r}")
    return Path(text)


def write_file(path: Path, content: bytes) -> None:
    try:
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from error
