"""Choosing a dataset: the catalogue, the sources named at start-up, or the visitor's own files."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from weakref import WeakValueDictionary

import streamlit as st

from core.data.catalogue import CATALOGUE
from core.data.dataset import Dataset
from core.data.form import FITS
from core.data.loading import SOURCES_VARIABLE, load_dataset, load_uploads
from core.data.source import Reading
from core.progress import Progress

from . import catalogue, controls, progress

OWN = "your images"
_IN_USE = WeakValueDictionary[str, Dataset]()
_COLOURS = {"Auto": None, "Colour": True, "Grey": False}


def offered() -> dict[str, str]:
    """Each choice's name and source. Only the name reaches the browser, never a path."""
    sources: dict[str, str] = {}
    named = json.loads(os.environ.get(SOURCES_VARIABLE, "[]"))
    for source in dict.fromkeys([*named, *CATALOGUE, OWN]):
        name = Path(source).name
        while name in sources or (name in (*CATALOGUE, OWN) and source != name):
            name += " (local)"
        sources[name] = source
    return sources


def _upload_anew() -> None:
    st.session_state.update(data=OWN, uploaded=None, loaded=None)


def choose() -> tuple[str, Reading]:
    """The sidebar's controls for the data."""
    sources = offered()
    source = sources[st.selectbox("Dataset", sources, key="data", bind="query-params")]
    if source != OWN:
        st.button(
            "Use your own images",
            icon=":material/drive_folder_upload:",
            width="stretch",
            on_click=st.session_state.update,
            args=({"data": OWN},),
        )
    elif st.session_state.get("uploaded"):
        st.button("Upload other images", width="stretch", on_click=_upload_anew)
    reading = catalogue.places_choices() if source == "places365" else Reading()
    with st.expander("Image size and colour"):
        size = st.selectbox(
            "Side in pixels",
            ["Auto", 8, 16, 28, 32, 48, 64, 96, 128],
            key="size",
            bind="query-params",
        )
        colour = st.segmented_control(
            "Colour", _COLOURS, default="Auto", required=True, key="colour", bind="query-params"
        )
        fit = st.segmented_control(
            "Other shapes", FITS, default="crop", required=True, key="fit", bind="query-params",
            help="\n".join(f"- **{name}**: {meaning}" for name, meaning in FITS.items()),
        )  # fmt: skip
    return source, replace(
        reading, size=size if isinstance(size, int) else None, colour=_COLOURS[colour], fit=fit
    )


def load(source: str, reading: Reading) -> Dataset:
    """The chosen dataset. Where it has to be fetched or uploaded first, ask for that and stop."""
    if source == OWN:
        files = st.session_state.get("uploaded") or _ask_for_files(reading)
        return _kept((source, reading), lambda report: load_uploads(files, reading, report))
    if source in CATALOGUE:
        catalogue.ask_for_download(source)
    return _kept(
        (source, reading), lambda report: load_dataset(source, progress=report, **asdict(reading))
    )


def _kept(key: object, read: Callable[[Progress], Dataset]) -> Dataset:
    """A session holds one dataset, and shares it with all who have chosen the same."""
    loaded = st.session_state.get("loaded")
    with progress.bar() as report:
        if not loaded or loaded[0] != key:
            dataset = read(report)
            dataset = (
                dataset if dataset.uploaded else _IN_USE.setdefault(dataset.fingerprint, dataset)
            )
            loaded = st.session_state["loaded"] = (key, dataset)
    return loaded[1]


def _ask_for_files(reading: Reading) -> list[tuple[str, bytes]]:
    st.title("Your images")
    st.markdown(
        "Bring a folder with **one subfolder for each class**, or a zip of one. If it has `train`, "
        "`val` and `test` folders, that split is kept. Your files are not stored, and no "
        "other visitor sees them."
    )
    packed, unpacked = st.columns(2)
    with packed:
        uploads = controls.uploader(
            "A zip or tar, or files", accept_multiple_files=True, key="files"
        )
    with unpacked:
        uploads = uploads + controls.uploader(
            "A folder", accept_multiple_files="directory", key="folder"
        )
    st.caption(
        "Also read: images with a CSV of file names and labels, a CSV of pixel rows, .npz, IDX and "
        "CIFAR files. For a large folder, start with `nearsight app FOLDER` instead."
    )
    if not uploads:
        st.stop()
    files = [(upload.name, upload.getvalue()) for upload in uploads]
    with progress.bar() as report:
        dataset = load_uploads(files, reading, report)
    dataset.require_classes()
    st.session_state.update(uploaded=files, loaded=((OWN, reading), dataset))
    st.rerun()
