"""The `nearsight` command. Each subcommand is a module of `commands`, loaded only when chosen."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from .commands.terminal import ProgressLine, printable
from .errors import InputError

COMMANDS = {
    "app": "open the dashboard",
    "download": "fetch and verify a catalogue dataset",
    "inspect": "say what a dataset holds, and audit it",
    "tune": "compare settings on validation images",
    "evaluate": "train on all but the test images, and score on those",
    "robustness": "score a model on shifted, dimmed and otherwise changed images",
    "train": "write a model file",
    "predict": "classify pictures with a model file",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    parser = argparse.ArgumentParser(
        prog="nearsight", description="Classify images by nearest neighbours or linear scores."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if arguments[:1] == [name]:
            module = importlib.import_module(f".commands.{name}", __package__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal lacks is no failure
        sys.stdout.reconfigure(errors="backslashreplace")
    options = parser.parse_args(arguments)
    try:
        with ProgressLine() as progress:
            output = options.run(options, progress)
        print(output, flush=True)
    except InputError as error:
        print(f"nearsight: {printable(str(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as under `| head`; the redirection keeps Python's exit quiet
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
