"""The files inside zip and tar archives.

They are read in place, or from one nameless temporary file. No member is ever written out under its
own name, so no name or link in an archive can reach the file system.
"""

import contextlib
import io
import shutil
import tarfile
import tempfile
import threading
import weakref
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import IO, Any, NoReturn

from ..errors import InputError
from ..progress import Progress, quiet
from .files import File, check_count, clean_path, listed, reading

MAX_UNPACKED = 64 * 2**30  # bytes, of all a source's archives together
MAX_RATIO = 300  # unpacked to packed, past the first GiB: sparse digits as text reach about 10
MAX_NESTING = 3  # archives within archives

_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_PAPERS = (".csv", ".tsv", ".txt", ".md", ".pdf", ".json", "readme", "license", "licence")


def is_archive(file: File) -> bool:
    return file.name.lower().endswith(_SUFFIXES)


class _Shared:
    """An open file that threads take turns to read. It closes with its last reader."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.lock = stream, threading.Lock()
        weakref.finalize(self, stream.close)

    def part(self, start: int, size: int) -> IO[bytes]:
        return io.BufferedReader(_Part(self, start, size), 2**16)


class _Part(io.RawIOBase):
    def __init__(self, whole: _Shared, start: int, size: int) -> None:
        self._whole, self._start, self._size, self._place = whole, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._place = max(offset + (0, self._place, self._size)[whence], 0)
        return self._place

    def readinto(self, buffer: Any) -> int:
        with self._whole.lock:
            self._whole.stream.seek(self._start + self._place)
            data = self._whole.stream.read(max(min(len(buffer), self._size - self._place), 0))
        buffer[: len(data)] = data
        self._place += len(data)
        return len(data)


class _Allowance:
    """The bytes that a source may unpack to. Members are charged before they are read."""

    def __init__(self, name: str, packed: int) -> None:
        self._name, self._used = name, 0
        self._limit = min(max(MAX_RATIO * packed, 2**30), MAX_UNPACKED)

    def charge(self, size: int) -> None:
        self._used += size
        if self._used > self._limit:
            raise InputError(
                f"{self._name} unpacks to more than its limit of {self._limit / 2**30:,.1f} GiB "
                f"({MAX_RATIO} times its size, and at most {MAX_UNPACKED >> 30} GiB)."
            )


def _zip_members(file: File, allowance: _Allowance) -> Iterator[File]:
    whole = _Shared(file.opener())
    # zipfile would list every member before we could count them, so read the count that a zip of
    # more than 65,535 members ends with.
    tail = whole.part(max(file.size - 1024, 0), 1024).read()
    if (end := tail.rfind(b"PK\x06\x06")) >= 0 and tail[end + 56 : end + 60] == b"PK\x06\x07":
        check_count(int.from_bytes(tail[end + 32 : end + 40], "little"), file.path)
    archive = zipfile.ZipFile(whole.part(0, file.size))
    for member in archive.infolist():
        allowance.charge(member.file_size)
        name = member.filename
        if not member.flag_bits & 0x800:  # macOS and Linux write UTF-8 without saying so
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if member.flag_bits & 1:
            raise InputError(f"{file.path} is protected by a password. Unpack it first.")
        if not name.endswith(("/", "\\")):
            yield File(
                clean_path(name), member.file_size, member.CRC, partial(archive.open, member)
            )


def _refuse_link() -> NoReturn:
    raise InputError("This is a link or a special file, which is not followed in an archive.")


def tar_members(file: File, allowance: _Allowance | None = None) -> Iterator[File]:
    """The members as the tar comes to them. Each one's `stamp` is where its data starts."""
    with file.open() as stream, tarfile.open(fileobj=stream, encoding="utf-8") as archive:
        # Each step back in a compressed tar would start from its beginning, so its data is copied.
        in_place = archive.fileobj is stream
        whole = _Shared(file.opener() if in_place else tempfile.TemporaryFile())  # noqa: SIM115
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or it would keep every header
            if allowance:
                allowance.charge(member.size + 512)
            path, start = clean_path(member.name), member.offset_data
            if member.isreg() and not member.issparse():
                if not in_place:
                    with whole.lock:
                        start = whole.stream.seek(0, io.SEEK_END)
                        shutil.copyfileobj(archive.extractfile(member), whole.stream)  # type: ignore[arg-type]
                yield File(path, member.size, start, partial(whole.part, start, member.size))
            elif not member.isdir():
                yield File(path, 0, None, _refuse_link)
        # tarfile takes a header that is missing or cut short for the end of the archive.
        archive.fileobj.seek(archive.offset)
        if archive.fileobj.read(512) != bytes(512):
            raise EOFError("the tar has no end mark")


def tar_part(file: File, path: str, start: int, size: int) -> File:
    """A member of an uncompressed tar, from where `tar_members` found it."""
    return File(path, size, start, lambda: _Shared(file.opener()).part(start, size))


def unpack(name: str, files: list[File], progress: Progress = quiet) -> list[File]:
    """Replace each archive by its members, under a folder of its name if it has company."""
    allowance = _Allowance(name, sum(file.size for file in files))

    def members(files: list[File]) -> Iterator[File]:
        loose = {(file.name, file.size) for file in files if not is_archive(file)}
        for file in files:
            if not is_archive(file):
                yield file
                continue
            suffix = next(suffix for suffix in _SUFFIXES if file.name.lower().endswith(suffix))
            stem = file.name[: -len(suffix)]
            lister = _zip_members if suffix == ".zip" else tar_members
            with reading(file.path):
                for count, member in enumerate(lister(file, allowance)):
                    progress(f"Listing {file.name}", count, 0)
                    own = [] if len(files) == 1 or _is_volume(stem, member) else [stem]
                    if (member.name, member.size) not in loose:  # else it is unpacked already
                        yield replace(member, path="/".join([*file.folders, *own, member.path]))

    for _ in range(MAX_NESTING):
        if _only_packed(files):
            files = listed(members(files), name)
    if _only_packed(files):
        raise InputError(f"{name} nests archives deeper than the limit of {MAX_NESTING}.")
    return files


def _is_volume(stem: str, member: File) -> bool:
    """Whether an archive is one of `a-001`, `a-002` and so on, which each hold some of `a/`."""
    return (
        bool(member.folders) and stem.startswith(f"{member.folders[0]}-") and stem[-3:].isdecimal()
    )


def _only_packed(files: list[File]) -> bool:
    """Whether the data is in archives. One that lies beside its unpacked content is left shut."""
    packed = sum(file.size for file in files if is_archive(file))
    loose = sum(
        file.size
        for file in files
        if not is_archive(file) and not file.name.lower().endswith(_PAPERS)
    )
    return any(map(is_archive, files)) and loose <= packed / 2
