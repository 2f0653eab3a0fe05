"""What a tree of folders says about its images' classes and parts."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from ..dataset import TRAIN, Skipped
from ..files import File
from .arrays import part_named


class Labelled(NamedTuple):
    file: File
    label: str
    part: int


Placed = list[tuple[File, tuple[str, ...]]]  # each file, and the folders still to be explained
_FILLERS = {"set", "data", "dataset", "images", "imgs", "img", "seg", "split", "files", ""}


def folder_part(name: str) -> int | None:
    """The part that `Train`, `test_set` or `seg_test` names, and `train station` does not."""
    words = [
        word for word in re.split(r"[-_ ]|(?:set|data)$", name.lower()) if word not in _FILLERS
    ]
    return part_named(words[0]) if len(words) == 1 else None


def _unwrapped(placed: Placed, classes: frozenset[str] = frozenset()) -> Placed:
    """Step into a folder for as long as it is the only one, and holds folders more than images."""
    while len(tops := {folders[0] for _, folders in placed if folders}) == 1:
        deeper = sum(len(folders) > 1 for _, folders in placed)
        if 2 * deeper <= len(placed) or tops & classes:
            break
        placed = [(file, folders[1:]) for file, folders in placed]
    return placed


def _is_split(placed: Placed) -> bool:
    """Whether the top folders are parts. `train` beside `car` and `ship` is a class."""
    parts = {name: folder_part(name) for name in {folders[0] for _, folders in placed if folders}}
    named = set(parts.values()) - {None}
    in_classes = sum(len(folders) > 1 and parts[folders[0]] is not None for _, folders in placed)
    if len(named) > 1 and None not in parts.values():
        return True
    return 2 * in_classes > len(placed) or (len(named) > 1 and in_classes > 0)


def _by_part(placed: Placed, skipped: list[Skipped]) -> dict[int, Placed]:
    parts: dict[int, Placed] = defaultdict(list)
    inner = [folder_part(folders[1]) if len(folders) > 1 else None for _, folders in placed]
    if _is_split(placed):
        for file, folders in placed:
            if folders and (part := folder_part(folders[0])) is not None:
                parts[part].append((file, folders[1:]))
            else:
                skipped.append(Skipped(file.path, "It is outside the train, val and test folders."))
    elif 2 * inner.count(None) < len(placed):  # cat/train/, cat/test/
        for (file, folders), part in zip(placed, inner, strict=True):
            parts[part or TRAIN].append((file, folders[:1]))
    else:
        parts[TRAIN] = placed
    return parts


def from_folders(images: list[File], name: str) -> tuple[list[Labelled], list[Skipped]]:
    """An image's class is the first folder below the wrappers and the part's folder."""
    if not any(file.folders for file in images):
        return [Labelled(file, name, TRAIN) for file in images], []
    labelled: list[Labelled] = []
    skipped: list[Skipped] = []
    parts = _by_part(_unwrapped([(file, file.folders) for file in images]), skipped)
    for part, placed in sorted(parts.items()):
        known = frozenset(item.label for item in labelled)
        for file, folders in _unwrapped(placed, known):
            # Unlabelled images are often wrapped twice, as in test/test/1.jpg.
            if folders and (
                part == TRAIN or folders[0] in known or folder_part(folders[0]) != part
            ):
                labelled.append(Labelled(file, folders[0].strip(), part))
            else:
                skipped.append(Skipped(file.path, "It is in no class folder."))
    return labelled, skipped


def one_spelling(labels: list[str]) -> dict[str, str]:
    """Map `Cat` and `cat` to the commoner of them. Single letters stay apart: `A` is not `a`."""

    def key(label: str) -> str:
        return " ".join(label.split()).casefold() if len(label) > 1 else label

    commonest: dict[str, str] = {}
    return {
        label: commonest.setdefault(key(label), label) for label, _ in Counter(labels).most_common()
    }
