"""A CSV file of image names and labels.

The images themselves show how to read it: the separator and the column that make the most cells
name an image are the right ones.
"""

from collections import Counter, defaultdict

from ...errors import InputError
from ..dataset import TRAIN, Skipped
from ..files import File, clean_path
from ..images import SUFFIXES
from .arrays import part_in, part_named
from .csv_text import SEPARATORS, as_label, label_columns, lines_of, rows_of, words_in
from .layout import Labelled, folder_part

_MOST_TABLES = 20  # past this, they are notes on single images
_NAME_WORDS = {"file", "filename", "filepath", "path", "image", "img", "id", "name", "fname"}
_PART_WORDS = {"split", "set", "subset", "part", "partition", "usage", "dataset"}


class _Names:
    """Finds the images that a cell may mean: by path or name, in any case, extension or not."""

    def __init__(self, images: list[File]) -> None:
        self._by_name: dict[str, list[File]] = defaultdict(list)
        self._folders = {file.folders[-1].casefold() for file in images if file.folders}
        for file in images:
            name = file.name.casefold()
            for key in {name, name.rpartition(".")[0] or name}:
                self._by_name[self._key(key)].append(file)

    @staticmethod
    def _key(name: str) -> str:
        return name.lstrip("0") or "0" if name.isdecimal() else name  # spreadsheets drop zeros

    def knows(self, cell: str) -> bool:
        return self._key(cell.replace("\\", "/").rpartition("/")[2].casefold()) in self._by_name

    def find(self, cell: str, table: File, part: int | None) -> list[File]:
        *folders, name = clean_path(cell).split("/")
        found = self._by_name.get(self._key(name.casefold()), [])

        def fit(file: File) -> tuple[int, bool, bool, bool]:
            pairs = zip(reversed(folders), reversed(file.folders), strict=False)
            same = [a.casefold() == b.casefold() for a, b in pairs]
            beside = file.folders[: len(table.folders)] == table.folders
            exact = name in (file.name, file.name.rpartition(".")[0])
            return (
                [*same, False].index(False),
                beside,
                part is not None and _part_of(file) == part,
                exact,
            )

        fits = [fit(file) for file in found] if len(found) > 1 else [()] * len(found)
        best = max(fits, default=())
        # A cell that names another folder than the only such file's means a file that is missing.
        others = {file.folders[-1].casefold() for file in found if file.folders}
        if (
            folders
            and others
            and folders[-1].casefold() not in others
            and folders[-1].casefold() in self._folders
        ):
            return []
        return [file for file, each in zip(found, fits, strict=True) if each == best]


def _part_of(file: File) -> int | None:
    """The part that an image's folders name."""
    return next((part for name in file.folders if (part := folder_part(name)) is not None), None)


def _parse(table: File, names: _Names) -> tuple[list[str], list[list[str]], int] | None:
    """The header, the rows and the column of file names, or None if no cell names an image."""
    lines, best = lines_of(table), (0, False, False, "", 0)
    for separator in SEPARATORS:
        rows = [row for row in rows_of(lines[:2000], separator, table.path) if any(row)]
        hits = Counter(
            column
            for row in rows
            for column, _ in {(c, v) for c, v in enumerate(row) if names.knows(v)}
        )
        for column in hits:
            cells = [row[column] for row in rows if len(row) > column]
            # Of two columns that both could, such as a row number and an id, the header decides.
            titled = any(_NAME_WORDS & set(words_in(cell)) for cell in cells[:5])
            score = (len({cell for cell in cells if names.knows(cell)}), titled, len(rows[-1]) > 1)
            if score > best[:3]:
                best = (*score, separator, column)
    count, _, _, separator, column = best
    if not count:
        return None
    rows = [row for row in rows_of(lines, separator, table.path) if any(row)]
    first = next(i for i, row in enumerate(rows) if len(row) > column and names.knows(row[column]))
    width = max(map(len, rows[first:]))
    rows = [(row + [""] * width)[:width] for row in rows]
    above = [
        i
        for i in range(first)
        if sum(map(bool, rows[i])) > (width > 1) and not rows[i][column].lower().endswith(SUFFIXES)
    ]
    titled_rows = [
        i for i in above if label_columns(rows[i]) or _NAME_WORDS & set(words_in(rows[i][column]))
    ]
    top = (titled_rows or above or [-1])[-1]
    header = rows[top] if top >= 0 else [""] * width
    body = [
        row
        for i, row in enumerate(rows)
        if i > top
        and row != header
        and (i >= first or row[column].lower().endswith(SUFFIXES) or top >= 0)
    ]
    return header, body, column


def _label_cells(
    table: File, header: list[str], rows: list[list[str]], others: list[int]
) -> list[str] | None:
    """Each row's label. None if there is no such column, and an error if there are several."""
    columns = [others[i] for i in label_columns([header[column] for column in others])]
    if len(columns) > 1:  # class_name before class_id
        columns = [c for c in columns if "name" in words_in(header[c])] or columns
    if not columns and len(others) > 1:
        marks = [[c for c in others if as_label(row[c]) not in ("0", None)] for row in rows]
        if all(as_label(row[c]) in ("0", "1", None) for row in rows for c in others) and all(
            header[c] for c in others
        ):
            if any(len(marked) > 1 for marked in marks):
                raise InputError(
                    f"{table.path} gives some images several labels. Each needs exactly one."
                )
            return [header[marked[0]] if marked else "" for marked in marks]  # one column a class
    # A column in which no value repeats, such as a row number, can't hold classes.
    columns = columns or [c for c in others if len({row[c] for row in rows}) < len(rows)] or others
    if len(columns) > 1:
        names = ", ".join(header[c] or f"column {c + 1}" for c in columns)
        raise InputError(
            f"{table.path} could have its labels in any of: {names}. Name the right column “label”."
        )
    return [row[columns[0]] for row in rows] if columns else None


def _holds_parts(table: File, title: str, cells: list[str]) -> bool:
    """Whether a column gives the split. Passing over a mistyped one would train on test images."""
    parts = {part_named(cell) for cell in set(cells)}
    if None in parts and (
        len(parts) > 2 or (len(parts) > 1 and _PART_WORDS & set(words_in(title)))
    ):
        strange = next(cell for cell in cells if part_named(cell) is None)
        raise InputError(f"{table.path} has “{strange}” where train, val or test belongs.")
    return None not in parts


def _read_table(
    table: File, names: _Names, must_say_label: bool
) -> list[tuple[str, str | None, int | None]]:
    """Each row's file name, label and part. Empty if this is no table of labels."""
    if not (parsed := _parse(table, names)):
        return []
    header, rows, named = parsed
    others = [c for c in range(len(header)) if c != named and any(row[c] for row in rows)]
    labelled = label_columns(header)
    if must_say_label and not labelled:
        return []
    splits = [
        c
        for c in others
        if c not in labelled
        and (len(others) > 1 or _PART_WORDS & set(words_in(header[c])))
        and _holds_parts(table, header[c], [row[c] for row in rows if row[c]])
    ]
    labels = _label_cells(table, header, rows, [c for c in others if c not in splits])
    return [
        (row[named], as_label(label), part_named(row[splits[0]]) if splits else part_in(table.name))
        for row, label in zip(rows, labels or (), strict=False)
    ]


def from_tables(
    tables: list[File], images: list[File], optional: bool
) -> tuple[list[Labelled], list[Skipped], set[str]]:
    """The images that the tables label, the rows and images left out, and the tables used.

    Where folders give classes too, the tables are `optional`, and one counts only if its name or
    header speaks of labels.
    """
    sheets = [table for table in tables if not table.name.lower().endswith(".txt")]
    tables = sheets or ([] if optional else tables)
    names, found = _Names(images), defaultdict[str, list[Labelled]](list)
    skipped, used = [], set()
    for table in tables if len(tables) <= _MOST_TABLES else ():
        rows = _read_table(table, names, optional and not label_columns([table.name]))
        for cell, label, part in rows:
            files = names.find(cell, table, part)
            if len(files) > 1:
                raise InputError(
                    f"“{cell}” in {table.path} could be {files[0].path} or {files[1].path}. "
                    "Give its folder and extension in the table."
                )
            if files and label:
                part = _part_of(files[0]) if part is None else part
                found[files[0].path].append(Labelled(files[0], label, part or TRAIN))
                used.add(table.path)
            elif cell and not files:
                skipped.append(
                    Skipped(cell, f"It is listed in {table.path}, but there is no such image.")
                )
    labelled = []
    for file in images:
        labels = sorted({item.label.casefold() for item in found[file.path]})
        if len(labels) == 1:  # listed in two parts, it is kept out of training
            labelled.append(max(found[file.path], key=lambda item: item.part))
        else:
            reason = (
                f"It is given several labels: {', '.join(labels)}."
                if labels
                else "No table gives it a label."
            )
            skipped.append(Skipped(file.path, reason))
    return labelled, skipped, used
