"""Datasets that were read before, kept in the cache folder ready to be memory-mapped.

An entry is one file: the images in NumPy's format, the other facts as JSON, then any frames.
It is only a shortcut, so one that is stale, damaged or can't be written is passed over.
"""

import contextlib
import hashlib
import json
import os
import zlib
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from ..progress import Progress
from .dataset import Dataset, Skipped
from .files import File
from .form import Form

_VERSION = 1  # raise it when a reader's result, or a remembered one, changes


def cache_folder() -> Path:
    return Path(os.environ.get("NEARSIGHT_CACHE") or user_cache_path("nearsight")).expanduser()


def scratch_folder() -> Path | None:
    """A folder for large temporary files, or None for the system's own, which may be in memory."""
    with contextlib.suppress(OSError):
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    return (
        cache_folder() if os.access(cache_folder(), os.W_OK) and cache_folder().is_dir() else None
    )


def lock(path: Path, progress: Progress) -> contextlib.AbstractContextManager[object]:
    """Wait until no other thread or process works on `path`. A killed holder lets go."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    held = FileLock(f"{path}.lock")
    while True:
        try:
            return held.acquire(timeout=0.25)
        except Timeout:
            progress("Waiting for someone who asked for the same data", 0, 0)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]


def _checksum(images: np.ndarray) -> int:
    """Enough to notice damage, at the speed of memory: a sum for each block, and their CRC."""
    flat = images.reshape(-1)
    whole = len(flat) // 4096 * 4096
    return zlib.crc32(
        flat[whole:].data, zlib.crc32(flat[:whole].view(np.uint64).reshape(-1, 512).sum(1))
    )


def _save(path: Path, signature: str, dataset: Dataset) -> None:
    images = np.ascontiguousarray(dataset.images)
    frames = np.ascontiguousarray(images[:0] if dataset.frames is None else dataset.frames)
    facts = {
        "from_pictures": dataset.from_pictures,
        "frames": frames.shape,
        **{
            name: getattr(dataset, name)
            for name in ("name", "classes", "paths", "skipped", "notes")
        },
        **{name: getattr(dataset, name).tolist() for name in ("labels", "parts", "spans")},
        "resized_to": dataset.resized_to and asdict(dataset.resized_to),
        "signature": signature,
        "checksum": [_checksum(images), _checksum(frames)],
    }
    draft = path.with_suffix(".part")
    try:
        with draft.open("wb") as file:
            np.save(file, images)
            packed = zlib.compress(json.dumps(facts).encode(), 1)  # zlib has its own checksum
            np.save(file, np.frombuffer(packed, np.uint8))
            frames.tofile(file)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _open(path: Path, signature: str) -> Dataset | None:
    try:
        images = np.lib.format.open_memmap(path, "r")
        with path.open("rb") as file:
            file.seek(images.offset + images.nbytes)
            facts = json.loads(zlib.decompress(np.lib.format.read_array(file).data))
            whole = np.memmap(file, np.uint8, "r", file.tell() - 1)[1:]  # a map can't be empty
        frames = np.asarray(whole).reshape(facts["frames"])
    except Exception:  # missing, or damaged in any of many ways
        return None
    if facts["signature"] != signature or facts["checksum"] != [
        _checksum(images),
        _checksum(frames),
    ]:
        return None
    return Dataset(
        facts["name"],
        np.asarray(images),
        np.array(facts["labels"]),
        tuple(facts["classes"]),
        np.array(facts["parts"], np.int8),
        resized_to=facts["resized_to"] and Form(**facts["resized_to"]),
        frames=frames if len(frames) else None,
        from_pictures=facts["from_pictures"],
        entry=path,
        paths=facts["paths"],
        spans=np.array(facts["spans"], np.int64),
        skipped=tuple(Skipped(*pair) for pair in facts["skipped"]),
        notes=tuple(facts["notes"]),
    )


def stored(
    key: object, files: list[File], read: Callable[[], Dataset], progress: Progress
) -> Dataset:
    """The dataset kept under `key` if these files are as they were, and otherwise `read()`."""
    path = cache_folder() / "read" / f"{_digest(key)}.npy"
    signature = _digest([_VERSION, *((file.path, file.size, file.stamp) for file in files)])
    if dataset := _open(path, signature):
        return dataset
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            stack.enter_context(lock(path, progress))
        if dataset := _open(path, signature):  # whoever held the lock has just read it
            return dataset
        dataset = read()
        with contextlib.suppress(OSError):
            _save(path, signature, dataset)
    return _open(path, signature) or dataset


def remembered(dataset: Dataset, name: str, work: Callable[[], np.ndarray]) -> np.ndarray:
    """An array worked out from a dataset, kept beside its entry if it has one."""
    if dataset.entry is None:
        return work()
    return kept(
        dataset.entry.with_suffix(f".{name}.npz"), f"{_VERSION}-{dataset.fingerprint}", work
    )


def kept(path: Path, key: str, work: Callable[[], np.ndarray]) -> np.ndarray:
    """The array under `key` in this file of the cache folder, or else `work()`, kept there."""
    # Missing, stale, or damaged or half written, which the zip's checksum shows.
    with contextlib.suppress(Exception), path.open("rb") as file:
        return np.load(file)[key]
    result = work()
    with contextlib.suppress(OSError):
        cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, allow_pickle=False, **{key: result})
    return result
