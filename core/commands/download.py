import argparse

from ..data.catalogue import CATALOGUE
from ..data.downloads import fetch
from ..errors import InputError
from ..progress import Progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", metavar="NAME", type=str.lower, choices=CATALOGUE, help="one of: %(choices)s"
    )
    parser.add_argument(
        "--train", action="store_true", help="Places365: the 26 GB of training images too"
    )


def run(options: argparse.Namespace, progress: Progress) -> str:
    entry = CATALOGUE[options.name]
    if options.train and not entry.extra:
        raise InputError(f"--train is only for Places365. {entry.card.title} always comes whole.")
    if entry.download is None:
        return f"{entry.card.title} comes with Nearsight, and needs no download."
    fetch(entry.download, progress)
    if options.train and entry.extra:
        fetch(entry.extra, progress)
    return f"{entry.card.title} is verified, in {entry.download.path}\n{entry.card.attribution}"
