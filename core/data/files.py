"""One view of a source's files, be they in a folder, in an archive or uploaded."""

import contextlib
import io
import lzma
import os
import shutil
import tarfile
import unicodedata
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from ..errors import InputError

MAX_FILES = 500_000
MAX_DEPTH = 32  # folders within folders

_CLUTTER = {
    "__macosx",
    "thumbs.db",
    "desktop.ini",
    "__pycache__",
    "@eadir",
    "$recycle.bin",
    "icon\r",
}
_DAMAGE = (
    *(OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError),
    UnicodeDecodeError,
    RuntimeError,  # zipfile's word for a compression that it lacks
)


@dataclass(frozen=True, slots=True)
class File:
    path: str  # from the top of the source, with forward slashes
    size: int
    stamp: Any  # differs when the content does: a time or a checksum
    opener: Callable[[], IO[bytes]]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folders(self) -> tuple[str, ...]:
        return tuple(self.path.split("/")[:-1])

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open for reading. Faults of the storage, then or later, become an `InputError`."""
        with reading(self.path), self.opener() as stream:
            yield stream

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()


@contextlib.contextmanager
def reading(path: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(_unreadable(path, error)) from error


def _unreadable(path: str, error: Exception) -> str:
    if isinstance(error, OSError) and error.errno:
        return f"{path} can't be read: {error.strerror}."
    return f"{path} is damaged or cut short ({error})."


def clean_path(path: str) -> str:
    """Forward slashes, and one spelling for an accent: macOS stores it apart from its letter."""
    path = path.encode(errors="surrogateescape").decode(errors="backslashreplace")
    parts = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))


def is_clutter(path: str) -> bool:
    """Whether an operating system or an editor left this behind."""
    return any(part.startswith(".") or part.lower() in _CLUTTER for part in path.split("/"))


def check_count(count: int, source: str) -> None:
    if count > MAX_FILES:
        raise InputError(f"{source} holds more than the limit of {MAX_FILES:,} files.")


def listed(files: Iterable[File], source: str) -> list[File]:
    """The files that aren't clutter, sorted by path."""
    kept = []
    for count, file in enumerate(files, 1):
        check_count(count, source)
        if file.path.count("/") > MAX_DEPTH:
            raise InputError(f"{source} nests folders deeper than the limit of {MAX_DEPTH}.")
        if not is_clutter(file.path):
            kept.append(file)
    return sorted(kept, key=lambda file: file.path)


def on_disk(location: str | Path, path: str) -> File:
    opener = cast(Callable[[], IO[bytes]], partial(open, location, "rb"))
    try:
        status = os.stat(location)
    except OSError:  # a broken link: whoever opens it will say so
        return File(path, 0, None, opener)
    return File(path, status.st_size, (status.st_mtime_ns, status.st_ctime_ns), opener)


def _walk(folder: str, prefix: str, ancestors: frozenset[str]) -> Iterator[File]:
    real = os.path.realpath(folder)
    if real in ancestors:  # a link back up would never end
        return
    try:
        entries = list(os.scandir(folder))
    except OSError:  # listed as a file, it is skipped with the reason
        yield on_disk(folder, prefix.rstrip("/") or os.path.basename(folder))
        return
    for entry in entries:
        path = prefix + clean_path(entry.name)
        if entry.is_dir():
            if not is_clutter(entry.name):
                yield from _walk(entry.path, path + "/", ancestors | {real})
        elif entry.is_file() or not os.path.exists(entry):  # not a pipe, which would never answer
            yield on_disk(entry.path, path)


def files_at(location: Path) -> list[File]:
    """The files under a folder, or the one file that `location` is, sorted by path."""
    if location.is_dir():
        return listed(_walk(str(location), "", frozenset()), location.name)
    return [on_disk(location, clean_path(location.name))]


def file_in_memory(name: str, data: bytes) -> File:
    return File(clean_path(name), len(data), None, partial(io.BytesIO, data))


def files_in_memory(uploads: Iterable[tuple[str, bytes]]) -> list[File]:
    return listed((file_in_memory(*upload) for upload in uploads), "The upload")


def write_atomically(path: Path, content: bytes) -> None:
    """Whatever happens, `path` holds either what it held before or all of `content`."""
    target = path.resolve()  # a link stays a link
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
