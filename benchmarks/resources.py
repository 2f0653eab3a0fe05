"""The search's growth, memory, stopping and start-up, and how near its kernel is to the peak.

python -m benchmarks.resources [growth] [stopping] [start] [peak]
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numba
import numpy as np

from core import NeighborIndex, nearest_neighbors
from core.neighbors.simd import LANES, POINTS, tile_dot
from core.parallel import Stop, Stopped

from .common import header, row, seconds, timed, train_and_test

_PRODUCTS_A_CYCLE = 32  # AVX2: two `pmaddwd` of 16 products each


def _ten_times(train: np.ndarray) -> np.ndarray:
    """Each image in ten positions."""
    images = train.reshape(-1, 28, 28)
    shifts = [(0, 0), (0, 2), *((y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if y or x)]
    return np.concatenate([np.roll(images, shift, (1, 2)) for shift in shifts]).reshape(-1, 784)


def growth() -> None:
    header("Memory-mapped rows", "Metric", "10,000 queries", "Working memory", "Training set")
    train, test = train_and_test("Fashion-MNIST")
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/rows.npy", _ten_times(train))
        mapped = np.load(f"{folder}/rows.npy", mmap_mode="r")
        for rows in mapped[:60_000], mapped:
            for metric in "l2", "l1":
                taken, _ = timed(nearest_neighbors, rows, test, 10, metric, repeats=2)
                tracemalloc.start()
                nearest_neighbors(rows, test, 10, metric)
                peak = tracemalloc.get_traced_memory()[1]
                tracemalloc.stop()
                row(
                    f"{len(rows):,}",
                    metric,
                    seconds(taken),
                    f"{peak / 1e6:.0f} MB",
                    f"{rows.nbytes / 1e6:.0f} MB",
                )


def _stopping_time(rows: np.ndarray, after: float) -> float:
    """From throwing the switch until the caller is back and the pool answers again."""
    stop, thrown = Stop(), []

    def throw() -> None:
        thrown.append(time.perf_counter())
        stop.set()

    threading.Timer(after, throw).start()
    with contextlib.suppress(Stopped):
        NeighborIndex(rows, stop=stop).search(rows, 10, stop=stop)
    nearest_neighbors(rows[:4], rows[:4], 1)
    return time.perf_counter() - thrown[0]


def stopping() -> None:
    header("Threads", "Result")
    noise = np.random.default_rng(0).integers(0, 256, (600_000, 784), np.uint8)
    nearest_neighbors(noise[:9000], noise[:900])
    worst = max(_stopping_time(noise, after) for after in np.linspace(0.01, 2, 12))
    row("Stopping a search of 600,000 noise rows, worst of 12 moments", seconds(worst))
    train, test = train_and_test("Fashion-MNIST")
    alone, _ = timed(lambda: [nearest_neighbors(train, test) for _ in range(10)])
    with ThreadPoolExecutor(10) as callers:
        together, _ = timed(lambda: list(callers.map(nearest_neighbors, [train] * 10, [test] * 10)))
    row(
        "Ten searches in turn, and from ten threads at once",
        f"{seconds(alone)}, {seconds(together)}",
    )


def start() -> None:
    header("In a new process", "First run", "Later runs")
    search = (
        "import core, numpy; rows = numpy.eye(99, dtype='u1'); core.nearest_neighbors(rows, rows)"
    )
    for name, arguments in {
        "`nearsight --help`": ["-m", "core", "--help"],
        "`nearsight evaluate mnist-sample`": ["-m", "core", "evaluate", "mnist-sample"],
        "`nearsight tune mnist-sample`": ["-m", "core", "tune", "mnist-sample"],
        "Import, and a tiny `nearest_neighbors`": ["-c", search],
    }.items():
        with tempfile.TemporaryDirectory() as empty:
            variables = {**os.environ, "NUMBA_CACHE_DIR": empty, "NEARSIGHT_CACHE": empty}
            run = partial(
                subprocess.run,
                [sys.executable, *arguments],
                env=variables,
                capture_output=True,
                check=True,
            )
            row(name, seconds(timed(run)[0]), seconds(timed(run, repeats=3)[0]))


@numba.njit
def _chain(count: int) -> int:
    value = count
    for _ in range(count):
        value = value * value + 1  # each waits for the last: 3 cycles and 1
    return value


@numba.njit
def _tiles(count: int, points: np.ndarray, panel: np.ndarray, out: np.ndarray) -> None:
    for i in range(count):
        first = i * POINTS % len(points)
        tile_dot(points, (first, first + 1, first + 2, first + 3), 0, panel, out)


def peak() -> None:
    header("One core", "Clock", "Products a second", "Share of AVX2's peak")
    clock = 4e8 / timed(_chain, 10**8, repeats=4)[0]
    arrays = (
        np.ones((512, 784), np.int16),
        np.ones((392, LANES), np.int32),
        np.ones((POINTS, LANES), np.int32),
    )
    rate = 10**6 * POINTS * LANES * 784 / timed(_tiles, 10**6, *arrays, repeats=3)[0]
    row(
        "Dense tile, 784 columns",
        f"{clock / 1e9:.2f} GHz",
        f"{rate / 1e9:.0f} billion",
        f"{rate / clock / _PRODUCTS_A_CYCLE:.0%}",
    )


PARTS = {"growth": growth, "stopping": stopping, "start": start, "peak": peak}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
