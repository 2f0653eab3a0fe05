import argparse
import json
import os
import sys
from pathlib import Path
from typing import NoReturn

from ..data.catalogue import CATALOGUE
from ..data.loading import SOURCES_VARIABLE, locate
from ..progress import Progress
from .options import whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="more datasets to offer")
    parser.add_argument(
        "--port", type=whole_number(1, 65535), help="default: 8501 or the next free one"
    )
    parser.add_argument(
        "--host", default="localhost", help="the address to listen on (default: localhost)"
    )


def run(options: argparse.Namespace, progress: Progress) -> NoReturn:
    sources = [source if source in CATALOGUE else str(locate(source)) for source in options.sources]
    dashboard = Path(__file__).parents[2] / "dashboard.py"
    # A fresh process, because the pages import this package as `core`. -P keeps the current
    # folder, where anything may lie, off its import path.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(dashboard)]
    command += [f"--server.address={options.host}", "--server.fileWatcherType=none"]
    command += [f"--server.port={options.port}"] if options.port else []
    os.execve(sys.executable, command, {**os.environ, SOURCES_VARIABLE: json.dumps(sources)})
