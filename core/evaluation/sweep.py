"""Validation answers for every k and weighting, from one search for each metric."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ..errors import InputError, look_up
from ..features import FEATURES
from ..neighbors.search import NeighborIndex, checked_k
from ..neighbors.voting import WEIGHTINGS, winners_by_k
from ..parallel import each
from .splits import NEVER

MAX_REFITS = 1000
_FIRST_STEP = 24  # queries: few enough to answer before an index could be built
_STEP_SECONDS = 0.25


def largest_k(folds: np.ndarray) -> int:
    """The fewest training images that any fold has."""
    return len(folds) - int(np.bincount(folds[folds != NEVER]).max(initial=0))


class Sweep:
    """One metric's validation, done a step at a time so that it can be watched, left and resumed.

    Every validation image searches all the rows but its own fold's, once, at `max_k`. The images
    come in a random order, so the scores so far are fair estimates of the final ones. Features that
    are fitted go fold by fold instead, and are fitted anew without each.
    Threads may share a sweep: each step that one of them takes is done for all.

    With `peek`, nothing is skipped: an image finds itself, which gives the training accuracy.
    """

    def __init__(
        self,
        images: np.ndarray,
        labels: np.ndarray,
        folds: np.ndarray,
        features: str,
        metric: str,
        max_k: int,
        peek: bool = False,
    ) -> None:
        self.features, self.metric, self.labels, self.folds = (
            features,
            metric,
            labels.astype(np.int32),
            folds,
        )
        self._feature, self._peek = look_up(FEATURES, features, "features"), peek
        self._rows = self._feature.extract(images)
        self.queries = np.random.default_rng(0).permutation(np.flatnonzero(folds != NEVER))
        available = len(folds) if peek else largest_k(folds)
        if not len(self.queries) or not available:
            raise InputError("There are too few images to set any aside for validation.")
        self.max_k = checked_k(min(max_k, available), available)
        self._refits = self._feature.fit is not None and not peek
        if self._refits:
            if folds.max() >= MAX_REFITS:
                raise InputError(
                    f"{features} features are fitted anew for each fold, and {folds.max() + 1:,} "
                    f"folds are over the limit of {MAX_REFITS:,}. Use fewer folds."
                )
            self.queries = self.queries[np.argsort(folds[self.queries], kind="stable")]
        self.done, self.total = 0, len(self.queries)
        # These are filled in for `queries[:done]`.
        self.neighbors = np.zeros((self.total, self.max_k), np.int32)
        self.winners = np.zeros(
            (len(WEIGHTINGS), self.total, self.max_k), np.min_scalar_type(labels.max())
        )
        self._lock, self._step, self._stage_end = threading.Lock(), _FIRST_STEP, 0
        self._search: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]] | None = None

    @property
    def finished(self) -> bool:
        return self.done == self.total

    def _next_stage(self) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
        """A search for the next fold's images, or for all of them if nothing has to be fitted."""
        rows, known, self._stage_end = self._rows, np.arange(len(self._rows)), self.total
        if self._refits:
            fold = self.folds[self.queries[self.done]]
            known = np.flatnonzero(self.folds != fold)
            rows, self._stage_end = rows[known], self.done + len(self.folds) - len(known)
        scale = self._feature.fitted(rows)
        index = NeighborIndex(scale(rows), self.metric)

        def search(queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            if len(queries) > 4 * _FIRST_STEP:  # a step alone may not pay for the index, but all do
                index.prepare()
            groups = None if self._refits or self._peek else (self.folds, self.folds[queries])
            found = index.search(scale(self._rows[queries]), self.max_k, groups=groups)
            return found.distances, known.take(found.indices)

        return search

    def advance(self) -> None:
        """Validate some more images: about a quarter of a second's worth."""
        with self._lock:
            deadline = time.perf_counter() + _STEP_SECONDS / 2
            while not self.finished:
                self._take_step()
                if self._search or time.perf_counter() > deadline:  # else a small fold is done
                    return

    def _take_step(self) -> None:
        self._search = self._search or self._next_stage()
        part, started = (
            slice(self.done, min(self.done + self._step, self._stage_end)),
            time.perf_counter(),
        )
        distances, self.neighbors[part] = self._search(self.queries[part])
        votes = self.labels.take(self.neighbors[part])
        self.winners[:, part] = list(each(partial(winners_by_k, votes, distances), WEIGHTINGS))
        pace = _STEP_SECONDS / (time.perf_counter() - started)
        self._step = int(max(len(votes) * min(pace, 16), _FIRST_STEP))
        self.done = part.stop
        if self.done == self._stage_end:
            self._search = None
        if self.finished:  # a kept sweep holds only its answers
            self._rows = self._rows[:0].copy()

    def answers(self, ks: Sequence[int], weights: str, count: int) -> np.ndarray:
        """The classes elected for the first `count` queries, (count, ks). This searches nothing."""
        checked_k(max(ks), self.max_k)
        return self.winners[list(WEIGHTINGS).index(weights), :count].take(
            np.subtract(ks, 1), axis=1
        )


def share_done(sweeps: Sequence[Sweep]) -> float:
    return sum(sweep.done for sweep in sweeps) / sum(sweep.total for sweep in sweeps)


def run(sweeps: Sequence[Sweep]) -> Iterator[float]:
    """Advance the sweeps side by side, yielding the share that is done after each step."""
    while unfinished := [sweep for sweep in sweeps if not sweep.finished]:
        min(unfinished, key=lambda sweep: sweep.done).advance()
        yield share_done(sweeps)
