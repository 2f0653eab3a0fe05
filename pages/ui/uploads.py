"""Pictures that a visitor uploads. They are kept in that visitor's session and nowhere else."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import streamlit as st
from PIL import Image
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.data.dataset import Skipped
from core.errors import InputError
from core.model import Model


class Picture(NamedTuple):
    name: str
    preview: Image.Image
    pixels: np.ndarray  # what the model is given


def _prepared(file: UploadedFile, model: Model) -> Picture | Skipped:
    try:
        picture = model.read(file.getvalue())
    except InputError as error:
        return Skipped(file.name, str(error))
    pixels = model.prepare(picture)
    picture.thumbnail((240, 240))
    return Picture(file.name, picture, pixels)


def prepare(files: Sequence[UploadedFile], model: Model) -> tuple[list[Picture], list[Skipped]]:
    """The pictures in the model's form, each decoded only once, and the files that are none."""
    known, bar = st.session_state.setdefault("pictures", {}), st.empty()
    keys = [(file.file_id, model.form, model.cutout) for file in files]
    for key in known.keys() - set(keys):
        del known[key]
    for done, (key, file) in enumerate(zip(keys, files, strict=True)):
        if key not in known:
            bar.progress(done / len(files), "Reading the pictures…")
            known[key] = _prepared(file, model)
    bar.empty()
    results = [known[key] for key in keys]
    return [r for r in results if isinstance(r, Picture)], [
        r for r in results if isinstance(r, Skipped)
    ]
