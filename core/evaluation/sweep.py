"""Validation accuracy for every k and weighting, from one search for each metric."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..errors import InputError
from ..neighbors.search import NeighborIndex, checked_k
from ..neighbors.voting import WEIGHTINGS, winners_by_k
from ..parallel import each
from ..settings import Settings
from .splits import NEVER

_FIRST_STEP = 24  # queries: few enough to answer before an index could be built
_STEP_SECONDS = 0.25


@dataclass(frozen=True)
class Score:
    settings: Settings
    correct: int
    total: int
    fold_accuracies: tuple[float, ...]

    @property
    def accuracy(self) -> float:
        return self.correct / self.total

    @property
    def spread(self) -> float:
        """The standard deviation over folds, or 0 with a single one."""
        return float(np.std(self.fold_accuracies, ddof=1)) if len(self.fold_accuracies) > 1 else 0.0


def largest_k(folds: np.ndarray) -> int:
    """The fewest training images that any fold has."""
    return len(folds) - int(np.bincount(folds[folds != NEVER]).max(initial=0))


class Sweep:
    """One metric's validation, done a step at a time so that it can be watched, left and resumed.

    Every validation image searches all the rows but its own fold's, once, at `max_k`. The images
    come in a random order, so the scores so far are fair estimates of the final ones.
    Threads may share a sweep: each step that one of them takes is done for all.
    """

    def __init__(
        self, rows: np.ndarray, labels: np.ndarray, folds: np.ndarray, metric: str, max_k: int
    ) -> None:
        self.metric, self.max_k = metric, checked_k(max_k, largest_k(folds))
        self._rows, self._labels, self._folds = rows, labels.astype(np.int32), folds
        self._queries = np.random.default_rng(0).permutation(np.flatnonzero(folds != NEVER))
        if not len(self._queries):
            raise InputError("There are too few images to set any aside for validation.")
        self._index: NeighborIndex | None = NeighborIndex(rows, metric)
        self._right = np.zeros((len(WEIGHTINGS), len(self._queries), max_k), bool)
        self._lock, self._step = threading.Lock(), _FIRST_STEP
        self.done, self.total = 0, len(self._queries)

    @property
    def finished(self) -> bool:
        return self.done == self.total

    def advance(self) -> None:
        """Validate some more images: about a quarter of a second's worth."""
        with self._lock:
            if self._index is None:
                return
            part = slice(self.done, min(self.done + self._step, self.total))
            queries = self._queries[part]
            if self.done and self.total > 10 * _FIRST_STEP:
                self._index.prepare()
            started = time.perf_counter()
            groups = (self._folds, self._folds[queries])
            found = self._index.search(self._rows[queries], self.max_k, groups=groups)
            votes = self._labels.take(found.indices)
            winners = each(partial(winners_by_k, votes, found.distances), WEIGHTINGS)
            self._right[:, part] = np.array(list(winners)) == self._labels[queries, None]
            pace = _STEP_SECONDS / (time.perf_counter() - started)
            # The first step ran without the index, and says little about the pace with it.
            self._step = int(max(self._step * min(pace, 16), _FIRST_STEP)) if self.done else 256
            self.done = part.stop
            if self.finished:
                self._index = None

    def scores(self, ks: Sequence[int], weightings: Iterable[str]) -> list[Score]:
        """The scores on the images validated so far. This searches nothing."""
        done, scores = self.done, []
        folds = self._folds[self._queries[:done]]
        _, starts, sizes = np.unique(np.sort(folds), return_index=True, return_counts=True)
        for weights in weightings if done else ():
            right = self._right[list(WEIGHTINGS).index(weights), :done][np.argsort(folds)]
            counts = np.add.reduceat(right, starts, dtype=np.int32)
            for k in ks:
                settings, correct = Settings("pixels", self.metric, k, weights), counts[:, k - 1]
                scores.append(
                    Score(settings, int(correct.sum()), done, tuple((correct / sizes).tolist()))
                )
        return scores


def run(sweeps: Sequence[Sweep]) -> Iterator[float]:
    """Advance the sweeps side by side, yielding the share that is done after each step."""
    while unfinished := [sweep for sweep in sweeps if not sweep.finished]:
        min(unfinished, key=lambda sweep: sweep.done).advance()
        yield sum(sweep.done for sweep in sweeps) / sum(sweep.total for sweep in sweeps)


def best(scores: Sequence[Score]) -> Score:
    """The most accurate. Among equals, the smallest k and then the one listed first."""
    return max(scores, key=lambda score: (score.accuracy, -score.settings.k))
