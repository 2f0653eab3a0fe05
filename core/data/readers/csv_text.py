"""What the readers of CSV files share: a file's text, its separator, and what headers mean."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator

import charset_normalizer

from ...errors import InputError
from ..files import File
from .parts import words_in

MAX_TABLE_BYTES = 2**31
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = ",;\t| "

# From the surest word to the least sure.
SURE_WORDS = ("label", "labels", "class", "classes", "target")
_LABEL_WORDS = (
    SURE_WORDS,
    ("category", "species", "breed", "diagnosis", "digit", "type", "tag", "dx"),
)
_NO_VALUE = {"", "n/a", "nan", "null", "#n/a", "#div/0!", "#ref!", "#value!", "#name?", "#num!"}


def is_table(file: File) -> bool:
    """A competition's sample submission has the right shape, but its labels are made up."""
    name = file.name.lower()
    return name.endswith((".csv", ".tsv", ".txt")) and "submission" not in name


def is_sheet(file: File) -> bool:
    """A table that is surely one: a .txt file may as well be a read-me."""
    return is_table(file) and not file.name.lower().endswith(".txt")


def lines_of(file: File) -> list[str]:
    if file.size > MAX_TABLE_BYTES:
        raise InputError(
            f"{file.path} is over the limit of {MAX_TABLE_BYTES >> 30} GiB for a table."
        )
    matches = charset_normalizer.from_bytes(file.read(), cp_isolation=_ENCODINGS, threshold=1)
    # Nearly any bytes pass for cp1252, and in a short file it may even look the likelier.
    text = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if text is None:
        raise InputError(f"{file.path} is not text in a known encoding. Save it as CSV UTF-8.")
    return str(text).splitlines(keepends=True)


def rows_of(lines: Iterable[str], separator: str, path: str) -> Iterator[list[str]]:
    """Each line's cells without their padding. Empty rows come too, so that rows can be counted."""
    csv.field_size_limit(2**30)  # under the wrong separator, a row of pixels is one cell
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            yield [unicodedata.normalize("NFC", cell).strip() for cell in row]
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV file: {error}.") from error


def label_columns(header: list[str]) -> list[int]:
    """The columns whose headers most surely say that they hold the label."""
    for known in _LABEL_WORDS:
        exact = [place for place, name in enumerate(header) if name.lower() in known]
        within = [place for place, name in enumerate(header) if set(words_in(name)) & set(known)]
        if exact or within:
            return exact or within
    names = [name.lower() for name in header]
    return [names.index("y")] if "y" in names and "x" not in names else []


def as_label(cell: str) -> str | None:
    """None for a cell that says there is no label. 3.0 and NumPy's 3.00e+00 are 3."""
    if cell.lower() in _NO_VALUE or cell == "NA":
        return None
    if re.fullmatch(r"-?\d+([.,]0+|([.,]\d+)?[eE]\+\d\d)", cell):
        number = float(cell.replace(",", "."))
        return str(int(number)) if number.is_integer() else cell
    return cell
