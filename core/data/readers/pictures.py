"""Image files, labelled by the folders that they are in or by a CSV file."""

import contextlib
import math
import zlib
from collections import Counter
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ..dataset import Dataset, Skipped
from ..decoding import FRAME, Decoded, decode_files, is_image, on_one_scale, suitable_form
from ..files import File
from ..images import SUFFIXES
from ..source import Source
from .arrays import check_size, number_labels
from .csv_text import is_sheet, is_table
from .label_table import from_tables
from .layout import Labelled, from_folders, one_spelling


def abound(files: list[File]) -> bool:
    """Whether image files are the data, and not a preview or two beside it."""
    pictures = [file for file in files if file.name.lower().endswith(SUFFIXES)]
    return len(pictures) > 20 or len({file.folders for file in pictures}) > 1


def _labels(source: Source, images: list[File]) -> tuple[list[Labelled], list[Skipped], set[str]]:
    """The labelled images, those left out, and the paths of the tables that gave labels."""
    by_folder, strays = from_folders(images, source.name)
    has_classes = len({item.label for item in by_folder}) > 1
    tables = [file for file in source.files if is_table(file)]
    by_table, unlisted, used = from_tables(tables, images, optional=has_classes)
    if by_table:
        # A part that the tables hardly cover keeps its class folders: train/cat/ beside test.csv.
        listed = {item.file.path for item in by_table}
        cover = Counter[int]()
        for item in by_folder if has_classes else ():
            cover[item.part] += 1 if item.file.path in listed else -1
        kept = {item.file.path: item for item in by_folder if cover[item.part] < 0}
        labelled = [*kept.values(), *(item for item in by_table if item.file.path not in kept)]
        return (
            labelled,
            [each for each in unlisted if each.path not in kept],
            used if len(labelled) > len(kept) else set(),
        )
    sheets = list(filter(is_sheet, tables))
    if sheets and not has_classes:
        raise InputError(
            f"{sheets[0].path} names none of the images, such as {images[0].name}, beside a label. "
            "It needs a column of file names and one of labels."
        )
    if not by_folder:
        raise InputError(
            f"The images in {source.name} have no labels. Put each class in a folder of its own, "
            "or add a CSV file with a column of file names and one of labels."
        )
    return by_folder, strays, set()


def _in_order(labelled: list[Labelled]) -> list[Labelled]:
    """By part, file name and content. Never by folder: a class's name must decide no tie."""
    alike = Counter((item.file.name, item.file.size) for item in labelled)

    def key(item: Labelled) -> tuple[int, str, int, int]:
        content = 0
        if alike[item.file.name, item.file.size] > 1:
            with contextlib.suppress(InputError):
                content = zlib.crc32(item.file.read())
        return item.part, item.file.name, item.file.size, content

    return sorted(labelled, key=key)


def _why_unused(file: File) -> str:
    if file.name.lower().endswith((".csv", ".tsv")):
        return "No labels were taken from it. To use it, name its column of classes “label”."
    try:
        with file.open():
            return "This is not an image."
    except InputError as error:
        return str(error)


def read(source: Source) -> Dataset | None:
    is_picture = [is_image(file) for file in source.files]
    pictures = [file for file, wanted in zip(source.files, is_picture, strict=True) if wanted]
    if not pictures:
        return None
    labelled, skipped, tables = _labels(source, pictures)
    others = (file for file, wanted in zip(source.files, is_picture, strict=True) if not wanted)
    skipped += [Skipped(file.path, _why_unused(file)) for file in others if file.path not in tables]
    dataset = _decoded(source, _in_order(labelled), skipped)
    if tables and len({file.folders for file in pictures}) > 1:
        dataset = dataset.noting(f"Labels were taken from {', '.join(sorted(tables))}.")
    if source.reading.colour is None and _all_grey(dataset.images):
        grey = dataset.resized_to and replace(dataset.resized_to, colour=False)
        return replace(
            dataset, images=np.ascontiguousarray(dataset.images[..., 0]), resized_to=grey
        )
    return dataset


def _decoded(source: Source, labelled: list[Labelled], skipped: list[Skipped]) -> Dataset:
    files = [item.file for item in labelled]
    form = suitable_form(files, source.reading)
    check_size(len(files) * math.prod(form.shape), f"{len(files):,} images of {form}", len(files))
    images, frames = (np.empty((len(files), *shape), np.uint8) for shape in (form.shape, FRAME))
    kept: list[Labelled] = []
    results: list[Decoded] = []
    for done, (item, result) in enumerate(zip(labelled, decode_files(files, form), strict=True)):
        source.progress("Reading images", done, len(files))
        if result.pixels is None or result.frame is None:
            skipped.append(Skipped(item.file.path, result.reason))
        else:
            row = len(kept)
            images[row], frames[row] = result.pixels, result.frame
            results.append(result._replace(pixels=images[row], frame=frames[row]))
            kept.append(item)
    if not kept:
        raise InputError(f"No image in {source.name} can be read. {': '.join(skipped[-1])}")
    form = on_one_scale(results, form)
    resized = form.bits > 8 or any(result.resized for result in results)
    frames = frames[: len(kept)]
    spelling = one_spelling([item.label for item in kept])
    labels, classes = number_labels(np.array([spelling[item.label] for item in kept], object))
    dataset = Dataset(
        source.name,
        images[: len(kept)],
        labels,
        classes,
        np.array([item.part for item in kept], np.int8),
        resized_to=form if resized else None,
        frames=frames[..., 0].copy() if _all_grey(frames) else frames,
        from_pictures=True,
        paths=[item.file.path for item in kept],
        skipped=tuple(sorted(skipped)),
    )
    merged = [
        f"“{other}” is read as “{label}”." for other, label in spelling.items() if other != label
    ]
    return dataset.noting(" ".join(merged)) if merged else dataset


def _all_grey(images: np.ndarray) -> bool:
    return all((image == image[..., :1]).all() for image in images)
