"""What the readers of array files share: checking images and labels, and joining the parts."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ...errors import InputError
from ..dataset import PART_NAMES, TEST, TRAIN, VALIDATION, Dataset

MAX_BYTES = 32 * 2**30  # of a dataset's pixels
_PART_WORDS = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["val", "valid", "validation"], VALIDATION),
    **dict.fromkeys(["test", "testing", "t10k"], TEST),
}


def part_named(word: str) -> int | None:
    return _PART_WORDS.get(word.strip().lower())


def part_in(name: str) -> int | None:
    """The part that one of the words in a name such as `mnist_train.csv` stands for."""
    words = re.split(r"[^a-z0-9]+", name.lower())
    return next((_PART_WORDS[word] for word in reversed(words) if word in _PART_WORDS), None)


def check_size(count: int, what: str) -> None:
    if count > MAX_BYTES:
        raise InputError(
            f"{what} would take {count >> 30:,} GiB, over the limit of {MAX_BYTES >> 30} GiB."
        )


def in_natural_order(names: Iterable[str]) -> tuple[str, ...]:
    """The distinct names, sorted as a person would: 2 before 10, and a beside A."""

    def key(name: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold()), name

    return tuple(sorted(set(names), key=key))


def number_labels(
    labels: np.ndarray, names: Sequence[str] = ()
) -> tuple[np.ndarray, tuple[str, ...]]:
    """Class numbers and class names for labels of any type. `names` names whole-number labels."""
    values, numbers = np.unique(labels, return_inverse=True)
    if len(names) and values.dtype.kind in "iu":
        if values[0] < 0 or values[-1] >= len(names):
            raise InputError(
                f"The labels run from {values[0]} to {values[-1]}, "
                f"but {len(names)} classes are named."
            )
        return numbers, tuple(names[value] for value in values)
    texts = values.astype(str).tolist()
    classes = in_natural_order(texts)
    places = {name: place for place, name in enumerate(classes)}
    return np.array([places[text] for text in texts])[numbers], classes


def join_parts(
    name: str, parts: dict[int, tuple[np.ndarray, np.ndarray]], names: Sequence[str] = ()
) -> Dataset:
    """One dataset from each part's uint8 images and labels."""
    for part, (images, labels) in parts.items():
        if len(images) != len(labels):
            raise InputError(
                f"There are {len(images):,} {PART_NAMES[part]} images but {len(labels):,} labels."
            )
    parts = {part: parts[part] for part in sorted(parts) if parts[part][0].size}
    if not parts:
        raise InputError(f"{name} holds no images.")
    shapes = {PART_NAMES[part]: images.shape[1:] for part, (images, _) in parts.items()}
    if len(set(shapes.values())) > 1:
        raise InputError(f"The parts' images differ in shape: {shapes}.")
    images, labels = (np.concatenate(arrays) for arrays in zip(*parts.values(), strict=True))
    numbers, classes = number_labels(labels, names)
    sizes = [len(labels) for _, labels in parts.values()]
    return Dataset(name, images, numbers, classes, np.repeat(np.array(list(parts), np.int8), sizes))
