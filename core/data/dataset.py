"""Labelled images of one size, with whatever split their source gave them."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..errors import InputError
from .cards import Card
from .files import File
from .form import Form
from .images import read_image

TRAIN, VALIDATION, TEST = range(3)
PART_NAMES = ("train", "validation", "test")
ONE_CLASS = (
    "There is only one class, “{}”, and a classifier needs at least two. Put each class in a "
    "folder of its own, or add a CSV file of file names and labels."
)


class Skipped(NamedTuple):
    path: str
    reason: str


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    images: np.ndarray  # uint8, (n, height, width) or (n, height, width, 3)
    labels: np.ndarray  # (n,) positions in `classes`
    classes: tuple[str, ...]
    parts: np.ndarray  # (n,) TRAIN, then VALIDATION, then TEST; all TRAIN if there is no split
    card: Card | None = None  # only a catalogue dataset has one
    resized_to: Form | None = None  # None where the images came in the form that they have
    frames: np.ndarray | None = None  # each picture whole, whatever the form, to find copies by
    from_pictures: bool = False  # whether it came as image files, and not as arrays
    paths: Sequence[str] = ()  # each image's file, if it had one of its own
    find_file: Callable[[int], File | None] | None = None  # the original of a resized image
    spans: np.ndarray = field(
        default_factory=lambda: np.zeros(0, int)
    )  # (n, 2) in Places365's tars
    entry: Path | None = None  # where the store keeps it; never for an upload
    uploaded: bool = False  # if so, nothing that comes of it is stored or shared
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()  # what a user should know about how it was read

    def __len__(self) -> int:
        return len(self.images)

    def __repr__(self) -> str:
        return f"<Dataset {self.name!r}: {len(self):,} images, {len(self.classes)} classes>"

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all the content, to key caches on."""
        facts = (self.name, self.classes, self.paths, self.skipped, self.notes, self.card)
        digest = hashlib.sha256(
            repr((facts, self.images.shape, self.resized_to, self.from_pictures)).encode()
        )
        frames = [] if self.frames is None else [self.frames]
        for array in (self.images, self.labels, self.parts, *frames):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:24]

    @property
    def form(self) -> Form:
        return self.resized_to or Form(
            self.images.shape[2], self.images.shape[1], self.images.ndim == 4
        )

    def require_classes(self) -> None:
        if len(self.classes) < 2:
            raise InputError(ONE_CLASS.format(self.classes[0]))

    def noting(self, note: str) -> "Dataset":
        return replace(self, notes=(*self.notes, note))

    def path(self, row: int) -> str:
        """An image's file, or else its place in its part of the source, counted from 0."""
        if self.paths:
            return self.paths[row]
        return (
            f"{PART_NAMES[self.parts[row]]} #{row - np.searchsorted(self.parts, self.parts[row])}"
        )

    def take(self, rows: np.ndarray) -> np.ndarray:
        """The images at these rising row numbers: a view, not a copy, if they have no gaps."""
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            return self.images[rows[0] : rows[-1] + 1]
        return self.images[rows]

    def original(self, row: int, at_least: int | None = None) -> Image.Image:
        """The image as its file holds it, or as `images` does where it had no file."""
        file = self.find_file and self.find_file(row)
        if file is None:
            return Image.fromarray(self.images[row])
        with file.open() as stream:
            return read_image(stream, at_least=at_least, bits=self.form.bits)

    def interleaved(self, rows: np.ndarray) -> np.ndarray:
        """These rows with the classes taking turns, so that any stretch shows some of each."""
        rows = rows[np.argsort(self.labels[rows], kind="stable")]
        turns = np.arange(len(rows)) - np.searchsorted(self.labels[rows], self.labels[rows])
        return rows[np.argsort(turns, kind="stable")]

    def counts(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """How many of these images each class has."""
        return np.bincount(self.labels[rows], minlength=len(self.classes))

    def mean_images(self, rows: np.ndarray) -> np.ndarray:
        """Each class's average image over these rows, as uint8. Black for a class with none."""
        sums = np.zeros((len(self.classes), *self.images.shape[1:]))
        labels = self.labels[rows]
        for label in range(len(self.classes)):
            members = rows[labels == label]
            for first in range(0, len(members), 2048):
                sums[label] += self.images[members[first : first + 2048]].sum(0, dtype=np.uint32)
        return np.rint(sums.T / np.maximum(self.counts(rows), 1)).T.astype(np.uint8)
