"""Options that several commands share."""

import argparse
from collections.abc import Callable

from ..data.catalogue import CATALOGUE
from ..data.dataset import Dataset
from ..data.sources import load_dataset
from ..progress import Progress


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


def load_source(options: argparse.Namespace, progress: Progress) -> Dataset:
    return load_dataset(options.source)
