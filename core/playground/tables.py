"""Points to and from CSV files."""

import re

import numpy as np

from ..data.files import File
from ..data.readers.arrays import in_natural_order
from ..data.readers.csv_text import SEPARATORS, as_label, label_columns, lines_of, rows_of
from ..errors import InputError
from ..evaluation.export import as_csv
from .points import LETTERS, MOST_POINTS, Points

_MOST_BYTES = 2**24
_PARTS = {"train": False, "training": False, "val": True, "validation": True, "test": True}
Row = tuple[int, list[str]]  # its number in the file, and its cells


def points_csv(points: Points) -> bytes:
    own = (points.places * points.unit + points.origin).tolist()
    rows = (
        [
            *(float(f"{value:.12g}") for value in place),
            points.names[label],
            "validation" if held else "train",
        ]
        for place, label, held in zip(own, points.labels, points.held, strict=True)
    )
    return as_csv(["x", "y", "label", "split"], rows)


def _number(cell: str) -> float | None:
    """With a decimal point or comma, and either kind of minus sign."""
    text = cell.replace("−", "-").replace(",", ".")
    found = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text)
    return float(text) if found and len(text) < 40 else None


def _is_data(cells: list[str]) -> bool:
    return sum(map(bool, cells)) >= 3 and sum(_number(cell) is not None for cell in cells) >= 2


def _rows(file: File) -> list[Row]:
    """The rows that hold anything, under the separator that finds the most points."""
    if file.size > _MOST_BYTES:
        raise InputError(f"{file.path} is over the limit of {_MOST_BYTES >> 20} MB for points.")
    lines = lines_of(file)
    # A comma comes last among equals, because it may be a decimal comma.
    separator = max(
        sorted(SEPARATORS, key=lambda each: each in ", "),
        key=lambda each: sum(map(_is_data, rows_of(lines[:200], each, file.path))),
    )
    return [
        (number, cells)
        for number, cells in enumerate(rows_of(lines, separator, file.path), 1)
        if any(cells)
    ]


def _columns(header: list[str], rows: list[Row], path: str) -> tuple[int, int, int]:
    """Where x, y and the label are: by their names, or else in that order."""
    names = [name.lower() for name in header]
    filled = [
        i
        for i in range(max(len(cells) for _, cells in rows))
        if any(cells[i : i + 1] not in ([], [""]) for _, cells in rows)
    ]
    # An index, as pandas writes it, has no name.
    usable = [i for i in filled if names[i : i + 1] not in ([""], ["id"], ["index"], ["split"])]
    axes = [names.index("x"), names.index("y")] if {"x", "y"} <= set(names) else []
    others = [i for i in usable if i not in axes]
    words = [i for i in others if _number("".join(rows[0][1][i : i + 1])) is None]
    label = [i for i in label_columns(header) if i in others] or words or others[-1:]
    axes = axes or [i for i in usable if i not in label]
    if (
        len(axes) != 2
        or len(label) != 1
        or (len(others) > 1 and axes[0] not in others and not label_columns(header) and not words)
    ):
        raise InputError(
            f"It isn't clear which columns of {path} to use. Name three of them x, y and label."
        )
    return axes[0], axes[1], label[0]


def read_points(file: File, stretch: bool = False) -> Points:
    """Read x, y and label, and a column `split` of "train" and "validation" if there is one."""
    rows = _rows(file)
    start = next((i for i, (_, cells) in enumerate(rows) if _is_data(cells)), None)
    if start is None:
        raise InputError(f"{file.path} has no rows of x, y and label, such as 0.3,-1.2,cat.")
    # The header is the first full row, unless a later one has the names. Titles are shorter.
    above = [
        i
        for i in range(start)
        if sum(map(bool, rows[i][1])) >= 3 and all(_number(cell) is None for cell in rows[i][1])
    ]
    top = next((i for i in above if label_columns(rows[i][1])), above[0] if above else None)
    header = [] if top is None else rows[top][1]
    first = next(
        i
        for i in range(0 if top is None else top + 1, start + 1)
        if i == start
        or (
            sum(map(bool, rows[i][1])) >= 2
            and any(_number(cell) is not None for cell in rows[i][1])
        )
    )
    rows = [
        (number, cells)
        for number, cells in rows[first:]
        if cells != header and not cells[0].startswith("#")
    ]
    if len(rows) > MOST_POINTS:
        raise InputError(
            f"{file.path} has {len(rows):,} points, over the limit of {MOST_POINTS:,}."
        )
    columns, places, labels = _columns(header, rows, file.path), [], list[str]()
    for number, cells in rows:
        x, y, label = ("".join(cells[i : i + 1]) for i in columns)
        places.append([_number(x), _number(y)])
        if None in places[-1] or not as_label(label):
            raise InputError(
                f"Row {number} of {file.path} needs two numbers and a label, but has "
                f"{x!r}, {y!r} and {label!r}."
            )
        labels.append(re.sub(r"^'(?=[-+=@])", "", str(as_label(label))))  # as `as_csv` wrote it
    spellings = {label.casefold(): label for label in reversed(labels)}
    names = list(in_natural_order(spellings.values()))
    if not 2 <= len(names) <= len(LETTERS):
        raise InputError(
            f"The playground takes 2 to {len(LETTERS)} classes, and {file.path} has {len(names)}: "
            f"{', '.join(names[:8])}{', …' * (len(names) > 8)}."
        )
    numbers = np.array([names.index(spellings[label.casefold()]) for label in labels])
    return Points.framed(np.array(places), numbers, names, _held(header, rows), stretch)


def _held(header: list[str], rows: list[Row]) -> np.ndarray | None:
    names = [name.lower() for name in header]
    if "split" not in names:
        return None
    parts = [_PARTS.get("".join(cells[names.index("split") :][:1]).lower()) for _, cells in rows]
    return None if None in parts else np.array(parts)
