"""Threads, stopping, memory and the compile cache."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from core import InputError, NeighborIndex, nearest_neighbors, parallel
from core.neighbors import search
from core.neighbors.metrics import METRICS
from tests.making import ROOT


def python(code, cwd=ROOT, **variables):
    done = subprocess.run(
        [sys.executable, "-c", code],
        cwd=cwd,
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_ten_callers_get_right_answers_from_one_pool(digits, monkeypatch):
    rows = digits.images.reshape(len(digits), -1)
    jobs = [(rows[:4000], rows[4000 + i :], 5, list(METRICS)[i % 4]) for i in range(10)]
    expected = [nearest_neighbors(*job)[1] for job in jobs]
    workers, visit = set(), search.visit_leaves
    monkeypatch.setattr(
        search, "visit_leaves", lambda *args: workers.add(threading.get_ident()) or visit(*args)
    )
    with ThreadPoolExecutor(10) as callers:
        for answer, right in zip(
            callers.map(nearest_neighbors, *zip(*jobs, strict=True)), expected, strict=True
        ):
            np.testing.assert_array_equal(answer[1], right)
    assert 1 <= len(workers) <= parallel.thread_count()


def test_the_thread_count_follows_the_allowance():
    count = "from core.parallel import thread_count; print(thread_count())"
    assert python(count, NEARSIGHT_THREADS="3") == "3"
    if hasattr(os, "sched_setaffinity"):
        pin = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
        assert python(pin + count, NEARSIGHT_THREADS="") == "1"


def test_a_bad_thread_setting_is_named(monkeypatch):
    monkeypatch.setenv("NEARSIGHT_THREADS", "all")
    with pytest.raises(InputError, match="NEARSIGHT_THREADS"):
        parallel.thread_count.__wrapped__()


def test_a_stop_ends_the_running_kernel_and_leaves_the_index_usable(monkeypatch):
    data = np.random.default_rng(0).integers(0, 256, (5000, 100), np.uint8)
    index, stop, measured, visit = NeighborIndex(data), parallel.Stop(), [], search.visit_leaves
    with monkeypatch.context() as patch:
        patch.setattr(
            search, "visit_leaves", lambda *args: stop.set() or measured.append(visit(*args))
        )
        with pytest.raises(parallel.Stopped):
            index.search(data, 3, stop=stop)
    assert set(measured) == {0}
    assert len(measured) < len(data) / search.BLOCK_QUERIES
    assert (index.search(data[:50], 1).indices[:, 0] == np.arange(50)).all()


def test_leaving_early_stops_the_other_tasks():
    stop = parallel.Stop()
    results = parallel.each(abs, range(1000), stop)
    assert next(results) == 0
    results.close()
    assert stop.flag[0]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_search():
    job = (np.eye(4), np.eye(4), 1)
    nearest_neighbors(*job)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(nearest_neighbors, job).get(60)[1].ravel().tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("shape", "queries", "dtype"),
    [
        ((200_000, 784), 3000, "u1"),
        ((600_000, 48), 2000, "u1"),
        ((100, 200_000), 100, "u1"),
        ((2000, 784), 60_000, "f4"),
    ],
)
def test_working_memory_stays_under_the_training_size_plus_150_mb(shape, queries, dtype):
    random = np.random.default_rng(0)
    train = random.integers(0, 256, (shape[0], 4), np.uint8).repeat(shape[1] // 4, axis=1)
    asked = np.resize(train, (queries, shape[1])).astype(dtype)
    nearest_neighbors(train[:50], asked[:50], 1)
    tracemalloc.start()  # NumPy reports to it, and kernels allocate nothing
    try:
        outputs = nearest_neighbors(train, asked, 10)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak - sum(output.nbytes for output in outputs) < train.nbytes + 150e6


VOTE = (
    "import numpy as np; from {}.neighbors import voting;"
    "print(voting.winners_by_k(np.array([[2]]), np.ones((1, 1)), 'uniform').item(),"
    "len(voting._count.stats.cache_hits))"
)


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(
        ROOT / "core", tmp_path / "nearsight/core", ignore=shutil.ignore_patterns("__pycache__")
    )
    return tmp_path / "nearsight"


def test_one_file_under_two_names_keeps_two_caches(checkout):
    for hits in 0, 1:
        assert python(VOTE.format("core"), checkout) == f"2 {hits}"
        assert python(VOTE.format("nearsight.core"), checkout.parent) == f"2 {hits}"
    with (checkout / "core/neighbors/heap.py").open("a") as sibling:
        sibling.write("# changed\n")
    assert python(VOTE.format("core"), checkout) == "2 0"


def test_a_read_only_install_works(checkout, tmp_path):
    # A file in the folder's place refuses writes even to root.
    blocked = checkout / "core/neighbors/__pycache__"
    blocked.touch()
    for home, hits in (tmp_path, 0), (tmp_path, 1), (blocked, 0), (blocked, 0):
        assert (
            python(VOTE.format("core"), checkout, HOME=str(home), XDG_CACHE_HOME=str(home))
            == f"2 {hits}"
        )
