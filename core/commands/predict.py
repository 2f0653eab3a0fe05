import argparse
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ..data.dataset import Skipped
from ..data.files import File, files_at, write_atomically
from ..errors import InputError
from ..evaluation.export import predictions_csv
from ..model.batch import pictures_among, prepare_files
from ..model.cutout import Prepared
from ..model.files import load_model
from ..progress import Progress
from .options import add_json, new_file
from .terminal import printable, table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="FILE", help="from `nearsight train` or the Predict page")
    parser.add_argument("images", nargs="+", metavar="IMAGE_OR_FOLDER", help="or a zip or tar")
    add_json(parser)
    parser.add_argument("--csv", type=new_file, metavar="FILE", help="also write a new CSV file")


def _pictures(given: str, progress: Progress) -> list[File]:
    """The pictures at a path, each under a name that starts with that path."""
    location = Path(given).expanduser()
    if not location.is_dir() and not location.is_file():
        raise InputError(f"There is no file or folder {given}.")
    files = files_at(location)
    found = pictures_among(location.name, files, progress)
    if location.is_file() and found == files:
        return [replace(files[0], path=given)]
    return [replace(file, path=os.path.join(given, file.path)) for file in found]


def run(options: argparse.Namespace, progress: Progress) -> str:
    model = load_model(options.model)
    files = [file for given in options.images for file in _pictures(given, progress)]
    paths, skipped = list[str](), list[Skipped]()

    def readable() -> Iterator[Prepared]:
        for file, outcome in zip(
            files, prepare_files(model.preparation, files, progress), strict=True
        ):
            if isinstance(outcome, Skipped):
                skipped.append(outcome)
            else:
                paths.append(file.path)
                yield outcome

    predictions = model.classify(readable())
    if not paths:
        raise InputError(": ".join(skipped[0]) if skipped else "No pictures were found there.")
    for path, reason in skipped:
        print(printable(f"Skipped {path}: {reason}"), file=sys.stderr)
    if options.csv:
        write_atomically(options.csv, predictions_csv(paths, predictions))
    pairs = list(zip(paths, predictions, strict=True))
    if options.json:
        return json.dumps([{"path": path, **each._asdict()} for path, each in pairs], indent=2)
    rows = [
        [
            path,
            *(
                ("unfamiliar", f"at a guess, {each.label}")
                if each.unfamiliar
                else (each.label, each.percent)
            ),
        ]
        for path, each in pairs
    ]
    return table([["path", "label", "confidence"], *rows])
