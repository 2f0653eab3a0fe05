"""What a tree of folders says about its images' classes and parts."""

from collections import Counter, defaultdict
from typing import NamedTuple

from ..dataset import TRAIN, Skipped
from ..files import File
from .parts import FILLERS, folder_part, sibling_parts


class Labelled(NamedTuple):
    file: File
    label: str
    part: int


Placed = list[tuple[File, tuple[str, ...]]]  # each file, and the folders still to be explained
_NO_CLASS = FILLERS | {"unknown", "unlabeled", "unlabelled"}


def _wrapper(placed: Placed) -> str | None:
    """The top folder that only holds the dataset, if there is one: alone, or beside `docs/`."""
    inner: dict[str, set[str]] = defaultdict(set)
    for _, folders in placed:
        if folders:
            inner[folders[0]].update(folders[1:2])
    for top, deeper in Counter(folders[0] for _, folders in placed if len(folders) > 1).most_common(
        1
    ):
        parts = {name: set(sibling_parts(inner[name]).values()) - {None} for name in inner}
        only_split = len(parts.pop(top)) > 1 and not any(parts.values())
        plain = len(inner) == 1 or only_split or (top.lower() in FILLERS and len(inner[top]) > 1)
        if plain and 2 * deeper > len(placed):
            return top
    return None


def _unwrapped(placed: Placed, classes: frozenset[str] = frozenset()) -> Placed:
    """Step into wrappers. What lies beside one is left with no folder."""
    while (top := _wrapper(placed)) and top not in classes:
        placed = [(file, folders[1:] if folders[:1] == (top,) else ()) for file, folders in placed]
    return placed


def _is_split(placed: Placed, parts: dict[str, int | None]) -> bool:
    """Whether the top folders are parts. `train` beside `car` and `ship` is a class."""
    named = set(parts.values()) - {None}
    in_classes = sum(len(folders) > 1 and parts[folders[0]] is not None for _, folders in placed)
    if len(named) > 1 and None not in parts.values():
        return True
    return 2 * in_classes > len(placed) or (len(named) > 1 and in_classes > 0)


def _by_part(placed: Placed, skipped: list[Skipped]) -> dict[int, Placed]:
    parts: dict[int, Placed] = defaultdict(list)
    outer = sibling_parts({folders[0] for _, folders in placed if folders})
    second = sibling_parts({folders[1] for _, folders in placed if len(folders) > 1})
    inner = [second[folders[1]] if len(folders) > 1 else None for _, folders in placed]
    if _is_split(placed, outer):
        for file, folders in placed:
            if folders and (part := outer[folders[0]]) is not None:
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
        placed = _unwrapped(placed, known)
        # Unlabelled images are often wrapped once more, as in test/test/ or test/images/.
        tops = {folders[0] for _, folders in placed if folders} - known if part != TRAIN else set()
        hollow = {top for top in tops if folder_part(top) == part or top.lower() in _NO_CLASS}
        for file, folders in placed:
            if folders and folders[0] not in hollow:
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
