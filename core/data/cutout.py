"""Making a picture look like those of MNIST or Fashion-MNIST: one light object on black.

A model compares pixel with pixel, so a dark digit somewhere on a sheet of paper resembles none of
its training images until it is inverted, cropped, scaled and centred as they were.
"""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from .form import Form, border

WORKING_SIDE = 200


@dataclass(frozen=True)
class Cutout:
    """The conventions of a dataset of light objects on black."""

    extent: float  # the object's longer side, in pixels
    ink: float  # the object's mean brightness in a square of that side, from 0 to 1
    strokes: bool  # whether the objects are pen strokes, which leave much of their box empty


def find_cutout(images: np.ndarray) -> Cutout | None:
    """Measure the conventions on uint8 training images, or return None if they are ordinary."""
    sample = images[:: len(images) // 500 + 1]
    if sample.ndim != 3 or np.mean([np.median(border(image)) == 0 for image in sample]) < 0.9:
        return None
    lit = sample > 16
    widths, heights = lit.any(axis=1).sum(axis=1), lit.any(axis=2).sum(axis=1)
    extent = float(np.median(np.maximum(widths, heights)))
    if not extent:
        return None
    ink = float(sample.sum(axis=(1, 2)).mean()) / 255 / extent**2
    return Cutout(extent, ink, strokes=bool(lit.sum() < 0.62 * (widths * heights).sum()))


def cut_out(image: Image.Image, form: Form, cutout: Cutout) -> np.ndarray:
    """Bring a picture to the conventions. One that follows them already is left as it is."""
    grey = image.convert("L")
    if grey.size == (form.width, form.height) and _on_black(np.asarray(grey)):
        return np.asarray(grey)
    scale = WORKING_SIDE / max(grey.size)
    size = (max(round(grey.width * scale), 1), max(round(grey.height * scale), 1))
    pixels = np.asarray(grey.resize(size, Image.Resampling.BICUBIC, reducing_gap=3), np.float32)
    ink = _pen_strokes(pixels) if cutout.strokes else np.abs(pixels - np.median(border(pixels)))
    if ink.max() < 16:
        return np.zeros(form.shape, np.uint8)
    ink = _main_object(ink / ink.max(), 0.3 if cutout.strokes else 0.08)
    return _placed(_thickened(ink, cutout.ink) if cutout.strokes else ink, form, cutout)


def _on_black(pixels: np.ndarray) -> bool:
    return bool(np.quantile(border(pixels), 0.1) <= 16 and pixels.mean() < 215)


def _pen_strokes(pixels: np.ndarray) -> np.ndarray:
    """How far each pixel stands out from the paper around it, whichever of them is darker."""
    # Ink is the minority that differs most from its surroundings, so it sets the sign of the skew.
    coarse = pixels[::8, ::8]
    paper = ndimage.median_filter(coarse, size=15).repeat(8, axis=0).repeat(8, axis=1)
    # The rim counts for little: that is where the paper ends and the table begins.
    middle = np.outer(np.hanning(len(pixels)), np.hanning(pixels.shape[1]))
    if np.sum(middle * (pixels - paper[: len(pixels), : pixels.shape[1]]) ** 3) < 0:
        pixels = 255 - pixels
    # A wide opening wipes out light strokes and keeps the uneven light.
    ink = pixels - ndimage.grey_opening(pixels, size=WORKING_SIDE // 3)
    return np.maximum(ink - np.median(ink), 0)


def _main_object(ink: np.ndarray, threshold: float) -> np.ndarray:
    """Crop to the heaviest patch of ink and any others of some weight, dropping specks."""
    patches, count = ndimage.label(ink > threshold, np.ones((3, 3)))
    # Cubed, so that a wide but faint shadow weighs less than a thin stroke.
    weights = ndimage.sum_labels(ink**3, patches, np.arange(1, count + 1))
    kept = np.isin(patches, 1 + np.flatnonzero(weights > 0.15 * weights.max()))
    rows, columns = ndimage.find_objects(kept.astype(int))[0]
    return np.where(ndimage.binary_dilation(kept), ink, 0)[rows, columns]


def _thickened(ink: np.ndarray, wanted: float) -> np.ndarray:
    """Strokes at full brightness, and widened until they hold about as much ink as usual."""
    ink = np.clip((ink - 0.2) / 0.4, 0, 1)
    for _ in range(WORKING_SIDE // 10):
        # A narrow figure, such as a 1, has less ink than a wide one of the same pen.
        if ink.sum() >= 1.15 * wanted * max(ink.shape) * (
            0.3 * max(ink.shape) + 0.7 * min(ink.shape)
        ):
            break
        ink = ndimage.grey_dilation(np.pad(ink, 1), size=3)
    return ink


def _placed(ink: np.ndarray, form: Form, cutout: Cutout) -> np.ndarray:
    """Scale the object to the usual extent, and centre its mass as far as the frame allows."""
    scale = min(
        cutout.extent / max(ink.shape), form.height / ink.shape[0], form.width / ink.shape[1]
    )
    height, width = (max(round(side * scale), 1) for side in ink.shape)
    small = Image.fromarray(ink.astype(np.float32)).resize((width, height), Image.Resampling.BOX)
    figure = np.asarray(small) / np.asarray(small).max()
    middle = ndimage.center_of_mass(figure) if cutout.strokes else (height / 2, width / 2)
    top = int(np.clip(round(form.height / 2 - middle[0]), 0, form.height - height))
    left = int(np.clip(round(form.width / 2 - middle[1]), 0, form.width - width))
    pixels = np.zeros(form.shape, np.uint8)
    pixels[top : top + height, left : left + width] = np.rint(255 * figure)
    return pixels
