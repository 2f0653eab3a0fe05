"""Files for tests to read."""

import gzip
import io
import struct
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[1]


def idx_bytes(array):
    header = bytes([0, 0, 8, array.ndim]) + struct.pack(f">{array.ndim}I", *array.shape)
    return header + array.astype(np.uint8).tobytes()


def write_idx(folder, images, labels, part="train", packed=False):
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in ("images-idx3", images), ("labels-idx1", labels):
        data = idx_bytes(np.asarray(array))
        path = folder / f"{part}-{name}-ubyte{'.gz' * packed}"
        path.write_bytes(gzip.compress(data) if packed else data)
    return folder


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(
        buffer, kind, **options
    )
    return buffer.getvalue()


def on_paper(digit):
    """A dataset's light-on-black image as someone would photograph it: dark, small, off-centre."""
    paper = Image.new("L", (400, 300), 255)
    paper.paste(
        Image.fromarray(255 - digit).resize((170, 170), Image.Resampling.BICUBIC), (190, 30)
    )
    return (np.asarray(paper) * np.linspace(0.65, 0.95, 400)).astype(np.uint8)
