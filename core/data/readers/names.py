"""Finding the image that a table's cell means: by path or name, in any case, extension or not."""

from collections import defaultdict

from ..files import File, clean_path
from .parts import part_by_folder


def _key(name: str) -> str:
    name = name.casefold()
    return name.lstrip("0") or "0" if name.isdecimal() else name  # spreadsheets drop zeros


class Names:
    def __init__(self, images: list[File]) -> None:
        # Each image is filed under every ending of its path: c.png, b/c.png, a/b/c.png.
        self._by_ending: dict[tuple[str, ...], list[File]] = defaultdict(list)
        self._folders = {file.folders[-1].casefold() for file in images if file.folders}
        for file in images:
            folders = [folder.casefold() for folder in file.folders]
            for name in {_key(file.name), _key(file.name.rpartition(".")[0] or file.name)}:
                for first in range(len(folders) + 1):
                    self._by_ending[*folders[first:], name].append(file)

    def knows(self, cell: str) -> bool:
        return (_key(cell.replace("\\", "/").rpartition("/")[2]),) in self._by_ending

    def find(self, cell: str, table: File, part: int | None) -> list[File]:
        """The images that fit best: none, one, or several if the cell is ambiguous."""
        *folders, name = clean_path(cell).split("/")
        folders = [folder.casefold() for folder in folders]
        # A cell that names one of our folders can't mean a file of that name in another.
        shortest = len(folders) - (bool(folders) and folders[-1] in self._folders)
        endings = ((*folders[first:], _key(name)) for first in range(shortest + 1))
        found = next(filter(None, map(self._by_ending.get, endings)), [])
        if len(found) < 2:
            return found
        fits = [
            (
                file.folders[: len(table.folders)] == table.folders,
                part is not None and part_by_folder(file) == part,
                name in (file.name, file.name.rpartition(".")[0]),
            )
            for file in found
        ]
        best = max(fits)
        return [file for file, fit in zip(found, fits, strict=True) if fit == best]
