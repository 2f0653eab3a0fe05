"""One pool of threads for the whole process, so that concurrent callers share the cores."""

import contextlib
import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

import joblib
import numpy as np
from threadpoolctl import ThreadpoolController

from .errors import InputError

T = TypeVar("T")
R = TypeVar("R")


class Stopped(Exception):
    """The work was stopped before it finished."""


class Stop:
    """A switch that any thread can throw. Kernels watch `flag`, a one-element array."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.uint8)

    def set(self) -> None:
        self.flag[0] = 1

    def check(self) -> None:
        if self.flag[0]:
            raise Stopped


@functools.cache
def thread_count() -> int:
    """`NEARSIGHT_THREADS`, or the cores that affinity and the container's quota allow."""
    setting = os.environ.get("NEARSIGHT_THREADS")
    if not setting:
        return int(joblib.cpu_count())
    if not setting.isdecimal() or int(setting) < 1:
        raise InputError(f"NEARSIGHT_THREADS must be a whole number from 1 up, not {setting!r}.")
    return int(setting)


@functools.cache
def _pool(process_id: int, threads: int) -> ThreadPoolExecutor:
    # Keyed on the process, because a forked child inherits the pool but none of its threads.
    return ThreadPoolExecutor(threads, thread_name_prefix="nearsight")


def each(task: Callable[[T], R], items: Iterable[T], stop: Stop | None = None) -> Iterator[R]:
    """Yield `task(item)` for each item, in order, computed on the shared pool.

    Only a few tasks are queued at a time, so a long job takes turns with other callers' jobs.
    If the caller is interrupted or leaves early, `stop` is thrown to end the running tasks.
    A task must not call `each` itself: it would wait for the thread that it occupies.
    """
    stop = stop or Stop()
    pool = _pool(os.getpid(), thread_count())
    queued: deque[Future[R]] = deque()

    def oldest() -> R:
        while not wait([queued[0]], timeout=0.05).done:
            stop.check()
        stop.check()
        return queued.popleft().result()

    try:
        for item in items:
            queued.append(pool.submit(task, item))
            if len(queued) > 2 * thread_count():
                yield oldest()
        while queued:
            yield oldest()
    finally:
        if queued:
            stop.set()
        for future in queued:
            future.cancel()


def in_chunks(task: Callable[[slice], object], count: int, size: int, stop: Stop) -> None:
    """Run `task` on slices of at most `size` that cover `range(count)`, and wait for them all."""
    size = max(1, min(size, -(-count // thread_count())))
    deque(each(task, (slice(i, i + size) for i in range(0, count, size)), stop), maxlen=0)


def in_passes(task: Callable[[slice], object], rows: int, columns: int, stop: Stop) -> None:
    """`in_chunks` for a task that reads each row once. A few rows aren't worth a hand-over."""
    if rows * columns <= 2**15:
        task(slice(0, rows))
    else:
        in_chunks(task, rows, 2**21 // max(columns, 32), stop)


_blas_lock = threading.Lock()
_blas = functools.cache(ThreadpoolController)
_blas_users: list[Any] = []  # each one's way back to the limit that it found


@contextlib.contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep NumPy's matrix products on the calling thread.

    BLAS has threads of its own that know nothing of the pool or of a container's quota. Its
    limit is process-wide, so the last caller to leave restores what the first one found.
    """
    with _blas_lock:
        _blas_users.append(_blas().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users.pop().restore_original_limits()
