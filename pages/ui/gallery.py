"""Rows of small images, drawn crisp, with their class's colour and name."""

import base64
import io
from collections.abc import Callable, Iterable

import numpy as np
from PIL import Image

from core.data.dataset import Dataset

from . import component
from .colors import class_color

Tile = dict[str, str | int]


def data_url(image: Image.Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def preview(picture: Image.Image) -> Image.Image:
    """Shrink a picture, in place, to what a tile can show."""
    picture.thumbnail((240, 240))
    return picture


def tile(
    image: np.ndarray | Image.Image, caption: str, note: str = "", label: int | None = None
) -> Tile:
    """An array is drawn pixel by pixel, and a picture smoothly."""
    crisp = isinstance(image, np.ndarray) or max(image.size) <= 96
    return {
        "src": data_url(Image.fromarray(image) if isinstance(image, np.ndarray) else image),
        "rendering": "pixelated" if crisp else "auto",
        "caption": caption,
        "note": note,
        "color": "transparent" if label is None else class_color(label),
    }


def dataset_tiles(
    dataset: Dataset, rows: Iterable[int], distances: np.ndarray | None = None
) -> list[Tile]:
    tiles = []
    for place, row in enumerate(rows):
        label, note = int(dataset.labels[row]), ""
        if distances is not None:
            note = (
                f"{distances[place]:,.0f}" if distances[place] >= 100 else f"{distances[place]:.3g}"
            )
        tiles.append(
            {**tile(dataset.images[row], dataset.classes[label], note, label), "id": int(row)}
        )
    return tiles


def show(
    tiles: list[Tile],
    key: str,
    size: int = 64,
    picked: int | None = None,
    on_pick: Callable[[int], None] | None = None,
) -> None:
    """Draw tiles at least `size` pixels wide. With `on_pick`, a click passes it the tile's id."""
    data = {"tiles": tiles, "size": size, "picked": picked, "clickable": on_pick is not None}
    component.mount("gallery", key, data, on_pick)
