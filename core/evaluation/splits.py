"""Seeded, stratified splits into training, validation and test images, and into folds."""

from dataclasses import dataclass

import numpy as np

from ..data.dataset import TEST, TRAIN, VALIDATION, Dataset
from ..errors import InputError

NEVER = -1  # the fold of an image that is only ever trained on
_SHARE = 5  # one image in this many is held out
_MOST_HELD_OUT = 10_000  # enough to measure an accuracy to ±1 point


@dataclass(frozen=True, eq=False)
class Split:
    """Rising row numbers of a dataset."""

    development: np.ndarray  # all that tuning may read, and that the final model trains on
    held_out: np.ndarray  # for each of those, whether it is a validation image
    test: np.ndarray

    @property
    def train(self) -> np.ndarray:
        return self.development[~self.held_out]

    @property
    def validation(self) -> np.ndarray:
        return self.development[self.held_out]


def deal(labels: np.ndarray, piles: int, seed: int) -> np.ndarray:
    """Deal the images into piles like cards, class by class, and return each one's pile.

    Piles differ by at most one image, overall and in each class. Classes are taken in the order in
    which they first appear, so renaming one changes nothing.
    """
    _, firsts, classes = np.unique(labels, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), firsts[classes]))
    dealt = np.empty(len(labels), np.int64)
    dealt[order] = np.arange(len(labels)) % piles
    return dealt


def hold_out(labels: np.ndarray, seed: int) -> np.ndarray:
    """Choose a fifth of the images, or about 10,000 if that is fewer, but no class's only one."""
    piles = max(min(_SHARE, len(labels)), round(len(labels) / _MOST_HELD_OUT), 1)
    return (deal(labels, piles, seed) == piles - 1) & (np.bincount(labels)[labels] > 1)


def split_dataset(dataset: Dataset, seed: int = 0) -> Split:
    """Keep the parts that the dataset came with, and draw those that it lacks.

    The test images don't depend on `seed`, so trying seeds never brings one into tuning.
    """
    parts = dataset.parts.copy()
    for part, part_seed in (TEST, 0), (VALIDATION, seed):
        if not (parts == part).any():
            train = np.flatnonzero(parts == TRAIN)
            parts[train[hold_out(dataset.labels[train], part_seed)]] = part
    development = np.flatnonzero(parts != TEST)
    return Split(development, parts[development] == VALIDATION, np.flatnonzero(parts == TEST))


def make_folds(labels: np.ndarray, held_out: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    """The fold in which each development image is validated. A count of 1 is the hold-out."""
    if not 1 <= count <= len(labels):
        raise InputError(f"{count} folds can't be made from {len(labels):,} images.")
    return np.where(held_out, 0, NEVER) if count == 1 else deal(labels, count, seed)
