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

from . import gallery, progress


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
    return Picture(file.name, gallery.preview(picture), pixels)


def prepare(files: Sequence[UploadedFile], model: Model) -> tuple[list[Picture], list[Skipped]]:
    """The pictures in the model's form, each decoded only once, and the files that are none."""
    known = st.session_state.setdefault("pictures", {})
    keys = [(file.file_id, model.form, model.cutout) for file in files]
    for key in known.keys() - set(keys):
        del known[key]
    with progress.bar() as report:
        for done, (key, file) in enumerate(zip(keys, files, strict=True)):
            if key not in known:
                report("Reading the pictures", done, len(files))
                known[key] = _prepared(file, model)
    results = [known[key] for key in keys]
    return [r for r in results if isinstance(r, Picture)], [
        r for r in results if isinstance(r, Skipped)
    ]
