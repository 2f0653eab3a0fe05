"""Turning many image files into pixels of one form, on all cores."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..parallel import each
from .files import File
from .form import Form
from .images import SUFFIXES, upright_size
from .source import Reading

FRAME = (32, 32, 3)
_SMALL = 64  # images of one size up to this side are left as they are
_MANY = 50_000  # from this many images on, the working side is halved


class Decoded(NamedTuple):
    file: File
    pixels: np.ndarray | None
    reason: str = ""  # why there are no pixels
    resized: bool = False
    bits: int = 0  # that a 16-bit file needed
    frame: np.ndarray | None = None  # all of the picture, squeezed to FRAME


def size_of(file: File) -> tuple[int, int] | None:
    try:
        with file.open() as stream:
            return upright_size(stream)
    except InputError:
        return None


def is_image(file: File) -> bool:
    """Whether the file is an image by its name, or is one whatever its name says."""
    return file.name.lower().endswith(SUFFIXES) or size_of(file) is not None


def suitable_form(files: list[File], reading: Reading) -> Form:
    """A working size that suits a sample of the files, in colour unless the user says otherwise."""
    sizes = np.array(list(filter(None, map(size_of, files[:: len(files) // 48 + 1]))) or [(1, 1)])
    if (sizes == sizes[0]).all() and sizes.max() <= _SMALL:
        return reading.form(int(sizes[0, 0]), int(sizes[0, 1]), True)
    side = min(
        _SMALL // 2 if len(files) >= _MANY else _SMALL, np.sqrt(np.median(sizes.prod(axis=1)))
    )
    # Strips, such as number plates, keep their shape: a square would cut most of each away.
    shapes = np.log(sizes[:, 0] / sizes[:, 1])
    stretch = np.exp(np.median(shapes) / 2) if abs(np.median(shapes)) > np.log(2) else 1
    return reading.form(max(round(side * stretch), 1), max(round(side / stretch), 1), True)


def _decode(file: File, form: Form, frames: bool) -> Decoded:
    try:
        with file.open() as stream:
            image = form.read(stream)
    except InputError as error:
        return Decoded(file, None, str(error))
    resized = image.info["size"] != (form.width, form.height)
    frame = np.asarray(image.resize(FRAME[:2], reducing_gap=3).convert("RGB")) if frames else None
    return Decoded(file, form.apply(image), "", resized, image.info["bits"], frame)


def _batches(files: Iterable[File]) -> Iterator[list[File]]:
    """Small files go in batches, or handing them to a thread would cost more than they do."""
    batch, size = [], 0
    for file in files:
        batch.append(file)
        size += file.size + 2**13
        if size > 2**19:
            yield batch
            batch, size = [], 0
    yield batch


def decode_files(files: Iterable[File], form: Form, frames: bool = True) -> Iterator[Decoded]:
    """Each file's outcome, in order. Only one original for each thread is in memory at a time."""
    batches = each(lambda batch: [_decode(file, form, frames) for file in batch], _batches(files))
    return itertools.chain.from_iterable(batches)


def on_one_scale(decoded: list[Decoded], form: Form) -> Form:
    """Give all 16-bit files the depth of the deepest, so that a dark one doesn't come out bright.

    Those that were read on another scale are read again, into the same pixels.
    """
    form = replace(form, bits=max([form.bits, *(item.bits for item in decoded)]))
    darker = [item for item in decoded if 0 < item.bits < form.bits]
    for item, again in zip(darker, decode_files([item.file for item in darker], form), strict=True):
        for old, new in (item.pixels, again.pixels), (item.frame, again.frame):
            if old is not None and new is not None:
                old[:] = new
    return form
