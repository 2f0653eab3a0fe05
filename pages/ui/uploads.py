"""The pictures that a visitor gives to a model. They are kept in that session and nowhere else."""

import base64
import binascii
import contextlib
import hashlib
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import streamlit as st

from core.data.files import File, file_in_memory, is_clutter
from core.evaluation.splits import Split
from core.model.batch import pictures_among

from . import cache, component, gallery, progress

_EXAMPLES = 12
_PNG = "data:image/png;base64,"


class Given(NamedTuple):
    key: Hashable  # changes when the pictures do
    files: list[File]
    truth: str = ""  # an example's label


def _from_the_visitor() -> None:
    st.session_state["from-example"] = False


def _uploaded() -> Given:
    whole = st.session_state.get("whole-folder", False)
    uploads = st.file_uploader(
        "Pictures, or a zip of them", accept_multiple_files="directory" if whole else True,
        key=f"pictures-{whole}", on_change=_from_the_visitor,
    )  # fmt: skip
    st.toggle("A whole folder", key="whole-folder")

    def listed() -> list[File]:
        files = [file_in_memory(each.name, each.getvalue()) for each in uploads]
        with progress.bar() as report:
            if whole:
                return pictures_among(
                    "The folder", [f for f in files if not is_clutter(f.path)], report
                )
            return [
                picture for file in files for picture in pictures_among(file.path, [file], report)
            ]

    key = tuple(upload.file_id for upload in uploads)
    files = cache.own("files", key, listed)
    if uploads and not files:
        st.warning("There are no pictures in that.")
    return Given(key, files)


def _single(name: str, content: bytes) -> Given:
    return Given(hashlib.sha256(content).digest(), [file_in_memory(name, content)] * bool(content))


def _drawn() -> Given:
    def keep(drawing: object) -> None:
        st.session_state["drawing"] = drawing if str(drawing).startswith(_PNG) else ""
        _from_the_visitor()

    drawing, content = st.session_state.get("drawing", ""), b""
    component.mount("pad", "pad", {"drawing": drawing}, keep)
    with contextlib.suppress(binascii.Error, ValueError):
        content = base64.b64decode(drawing.removeprefix(_PNG))
    return _single("Your drawing", content)


def _photographed() -> Given:
    photo = st.camera_input(
        "Take a picture", label_visibility="collapsed", on_change=_from_the_visitor, width=360
    )
    return _single("Your photo", photo.getvalue() if photo else b"")


def _example(split: Split, active: bool) -> Given:
    dataset, state = split.dataset, st.session_state
    turn, order = state.get("examples-turn", 0), np.random.default_rng(0).permutation(split.test)
    rows = np.roll(order, -turn * _EXAMPLES)[:_EXAMPLES].tolist()
    row = state["example-row"] if state.get("example-row") in rows else rows[0]
    tiles = [tile | {"caption": ""} for tile in gallery.dataset_tiles(dataset, rows)]
    st.caption("Or click a held-out image, which the model has never seen.")
    gallery.show(
        tiles,
        "examples",
        52,
        row if active else None,
        lambda row: state.update({"example-row": row, "from-example": True}),
    )
    st.button(
        "Other images",
        type="tertiary",
        icon=":material/refresh:",
        on_click=state.update,
        args=({"examples-turn": turn + 1, "from-example": True},),
    )
    file = dataset.find_file and dataset.find_file(row)
    file = file or file_in_memory(dataset.path(row), gallery.png(dataset.images[row]))
    return Given((dataset.fingerprint, row), [file], dataset.classes[dataset.labels[row]])


def choose(split: Split | None) -> Given:
    """The visitor's pictures, or a held-out example if there are none or one was clicked last."""
    mine, examples = st.columns(2, gap="large")
    with mine:
        ways = {"Upload": _uploaded, "Draw": _drawn, "Camera": _photographed}
        way = st.segmented_control(
            "Your picture", ways, default="Upload", required=True, key="input", bind="query-params",
            on_change=_from_the_visitor, label_visibility="collapsed",
        )  # fmt: skip
        given = ways[way]()
    if split is None or not len(split.test):
        return given
    active = st.session_state.get("from-example") or (not given.key and way == "Upload")
    with examples:
        example = _example(split, bool(active))
    return example if active else given
