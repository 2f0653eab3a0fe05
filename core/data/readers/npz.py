"""NumPy's `.npz` files, in the layouts of Keras (`x_train`) and MedMNIST (`train_images`)."""

import re
import zipfile
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ..dataset import PART_NAMES, TRAIN, Dataset
from ..files import File
from ..source import Source
from .arrays import as_bytes, as_images, check_size, join_parts
from .parts import part_in, part_of_file

_KINDS = {
    **dict.fromkeys(["x", "images", "imgs", "data"], "images"),
    **dict.fromkeys(["y", "labels", "targets", "target"], "labels"),
    **dict.fromkeys(["filenames", "paths"], "paths"),
}
_CLASS_NAMES = ("class_names", "classes", "label_names", "target_names")


def _arrays(file: File) -> dict[str, np.ndarray | None]:
    """Each array by its name in lower case, and None for one that only pickle could load."""
    arrays: dict[str, np.ndarray | None] = {}
    with file.open() as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
        check_size(
            sum(member.file_size for member in zipfile.ZipFile(stream).infolist()), file.path
        )
        for key in archive.files:
            try:
                arrays[key.lower()] = np.asarray(archive[key])
            except Exception as error:  # a broken header comes as nearly any type
                if "allow_pickle" not in str(error):
                    raise InputError(
                        f"The array {key} in {file.path} is damaged ({error})."
                    ) from error
                arrays[key.lower()] = None
    return arrays


def _single_labels(labels: np.ndarray, source: str) -> np.ndarray:
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    elif (
        labels.ndim == 2
        and labels.dtype.kind in "biuf"
        and (np.count_nonzero(labels, axis=1) == 1).all()
    ):
        labels = labels.argmax(axis=1)  # one-hot
    if labels.ndim != 1:
        raise InputError(
            f"The labels in {source} have the shape {labels.shape}. Each image needs exactly one "
            "label, so multi-label data can't be classified here."
        )
    if labels.dtype.kind in "iu" or (labels.dtype.kind == "f" and (labels % 1 == 0).all()):
        return labels.astype(np.int64)
    if labels.dtype.kind not in "bSU":
        raise InputError(
            f"The labels in {source} must be whole numbers or text, with none missing."
        )
    return _text(labels)


def _text(array: np.ndarray) -> np.ndarray:
    return (
        np.strings.decode(array, errors="replace") if array.dtype.kind == "S" else array.astype(str)
    )


def read(source: Source) -> Dataset | None:
    name = source.name
    archives = [file for file in source.files if file.name.lower().endswith(".npz")]
    if not archives:
        return None
    found: dict[tuple[int, str], np.ndarray] = {}
    classes, keys = list[str](), []
    for file in archives:
        for key, array in _arrays(file).items():
            keys.append(key)
            kind = next((_KINDS[word] for word in re.split(r"[\W_]", key) if word in _KINDS), None)
            if key in _CLASS_NAMES:
                classes = [] if array is None else _text(array).ravel().tolist()
            elif array is None and kind in ("images", "labels"):
                raise InputError(
                    f"{key} in {file.path} holds Python objects, and loading those could run code. "
                    "Save it as numbers or text, for example with `.astype(str)`."
                )
            elif array is not None and kind:
                part = next((p for p in (part_in(key), part_of_file(file)) if p is not None), TRAIN)
                if found.setdefault((part, kind), array) is not array:
                    raise InputError(
                        f"{name} holds more than one array of {PART_NAMES[part]} {kind}."
                    )
    parts = sorted(part for part, kind in found if kind == "images" and (part, "labels") in found)
    if not parts:
        raise InputError(
            f"{archives[0].path} needs arrays such as x_train and y_train, or train_images and "
            f"train_labels. It has: {', '.join(keys) or 'none'}."
        )
    stacks = as_bytes([np.atleast_1d(found[part, "images"]) for part in parts], name)
    pairs = {
        part: (as_images(images, name), _single_labels(found[part, "labels"], name))
        for part, images in zip(parts, stacks, strict=True)
    }
    dataset = join_parts(name, pairs, classes)
    paths = [
        path
        for part in parts
        if (part, "paths") in found
        for path in _text(found[part, "paths"]).ravel().tolist()
    ]
    unlabelled = [part for part, kind in found if kind == "images" and part not in parts]
    notes = tuple(
        f"The {PART_NAMES[part]} images have no labels, and are left out." for part in unlabelled
    )
    return replace(dataset, paths=paths if len(paths) == len(dataset) else (), notes=notes)
