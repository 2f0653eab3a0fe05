"""Making a picture look like those of MNIST or Fashion-MNIST: one light object on black.

A model compares pixel with pixel, so a dark digit somewhere on a sheet of paper resembles none of
its training images until it is inverted, cropped, scaled and centred as they were.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from ..data.form import Form, border
from ..features.pictures import Picture, stretched
from . import ink as inking

WORKING_SIDE = 320
BLANK = "It is blank, or nearly so."
BUSY = "It does not show one figure on a plain background, as the training images do."
WIDE = "Its figure is far wider than those in the training images."
_FAINTEST = 14  # grey levels by which a figure must stand out


class Prepared(NamedTuple):
    pixels: np.ndarray  # what the features are extracted from
    steps: list[Picture]  # on the way there
    doubt: str = ""  # why the picture can't be like the training images, if it can't


@dataclass(frozen=True)
class Cutout:
    """The conventions of a dataset of light objects on black."""

    extent: float  # the object's longer side, in pixels
    pen: float  # the width of a stroke as a share of that, or 0 if the objects are solid
    by_mass: bool  # whether each object's centre of mass is in the middle
    widest: float  # the largest ratio of an object's width to its height


def _off_centre(image: np.ndarray) -> float:
    if not image.any():
        return 0
    return float(np.abs(ndimage.center_of_mass(image) - np.divide(image.shape, 2)).max())


def find_cutout(images: np.ndarray) -> Cutout | None:
    """Measure the conventions on uint8 training images, or return None if they are ordinary."""
    sample = images[:: len(images) // 200 + 1]
    if sample.ndim != 3 or np.mean([np.median(border(image)) == 0 for image in sample]) < 0.9:
        return None
    lit = sample > 16
    widths, heights = lit.any(axis=1).sum(axis=1), lit.any(axis=2).sum(axis=1)
    extent = float(np.median(np.maximum(widths, heights)))
    if not extent:
        return None
    strokes = lit.sum() < 0.62 * (widths * heights).sum()  # they leave much of their box empty
    pen = np.median([inking.pen_width(image / max(image.max(), 1)) for image in sample]) / extent
    by_mass, widest = max(map(_off_centre, sample)) < 1, (widths / np.maximum(heights, 1)).max()
    return Cutout(extent, min(float(pen), 0.5) if strokes else 0, by_mass, float(widest))


def cut_out(image: Image.Image, form: Form, cutout: Cutout) -> Prepared:
    """Bring a picture to the conventions. One that follows them already is left as it is."""
    if image.size == (form.width, form.height):
        pixels = np.asarray(image.convert("L"))
        on_black = np.quantile(border(pixels), 0.1) <= 16 and pixels.mean() < 215
        if on_black and not (cutout.by_mass and _off_centre(pixels) > 1.5):
            return Prepared(pixels, [], BLANK * bool(np.ptp(pixels) < _FAINTEST))
    pixels = _grey(image)
    figure = _writing(pixels) if cutout.pen else _product(pixels)
    if figure.doubt == BLANK:
        return Prepared(np.zeros(form.shape, np.uint8), [], BLANK)
    ink = _cropped(figure.ink * ndimage.binary_dilation(figure.mask))
    steps = [*figure.steps, Picture("Cropped", stretched(ink))]
    if cutout.pen:
        ink = _cropped(inking.redrawn(ink, cutout.pen))
        steps.append(Picture("Usual pen", stretched(ink)))
    too_wide = ink.shape[1] > 1.4 * cutout.widest * ink.shape[0]
    return Prepared(_placed(ink, form, cutout), steps, figure.doubt or WIDE * too_wide)


class _Figure(NamedTuple):
    ink: np.ndarray
    mask: np.ndarray
    steps: list[Picture]
    doubt: str


def _writing(pixels: np.ndarray) -> _Figure:
    figure = _strokes(pixels, inking.light_on_dark(pixels))
    if figure.doubt == BUSY and _cropped(ndimage.binary_fill_holes(figure.mask)).mean() > 0.6:
        # A small sheet on a table looks at first like one large blot. So look inside it.
        sheet = Image.fromarray(pixels[ndimage.find_objects(figure.mask.astype(np.int8))[0]])
        inside = _grey(ImageOps.crop(sheet, min(sheet.size) // 12).convert("L"))
        closer = _strokes(inside, inking.light_on_dark(inside))
        return figure if closer.doubt else closer
    return figure


def _strokes(pixels: np.ndarray, light: bool, tight: bool = False) -> _Figure:
    ink = inking.against_paper(pixels, light, tight)
    steps = [Picture("Evened out", stretched(ink))]
    if (unruled := inking.without_rules(ink)) is not ink:
        steps.append(Picture("Unruled", stretched(unruled)))
        ink = unruled * (unruled.max() > 0.3 * ink.max())
    if ink.max() < _FAINTEST:
        return _Figure(ink, ink > 0, steps, BLANK)
    mask = inking.main_figure(ink, faintest=0.27, reach=0.3)
    box = np.array(_cropped(mask).shape)
    if not tight and (box > 0.65 * np.array(mask.shape)).all() and border(mask).any():
        return _strokes(pixels, light, tight=True)
    rim = min(mask.shape) // 14
    if box.max() < 12 or mask[rim : -rim or None, rim : -rim or None].sum() < 0.25 * mask.sum():
        return _Figure(ink, mask, steps, BLANK)  # a speck, or something at the page's edge
    return _Figure(ink, mask, steps, BUSY * (inking.unlikeness(pixels, ink, mask) > 1))


def _product(pixels: np.ndarray) -> _Figure:
    ink = _against_backdrop(pixels)
    if ink.max() < _FAINTEST:
        return _Figure(ink, ink > 0, [], BLANK)
    busy = bool(np.quantile(border(ink), 0.4) > 0.04 * ink.max())
    mask = inking.main_figure(ink, faintest=0.07, reach=0.2)
    return _Figure(ink, mask, [Picture("Evened out", stretched(ink))], BUSY * busy)


def _grey(image: Image.Image) -> np.ndarray:
    """At the working size. A colour channel serves if it shows far more, as for a yellow pen."""
    size = [max(round(side * WORKING_SIDE / max(image.size)), 8) for side in image.size]
    image = image.resize((size[0], size[1]), Image.Resampling.BICUBIC, reducing_gap=3)
    grey, *channels = (
        np.asarray(each, np.float32) for each in (image.convert("L"), *image.split())
    )

    def detail(plane: np.ndarray) -> float:
        return float(np.ptp(plane - ndimage.uniform_filter(plane, 25)))

    return max([grey, *channels], key=lambda plane: detail(plane) * (1.6 if plane is grey else 1))


def _against_backdrop(pixels: np.ndarray) -> np.ndarray:
    """How far each pixel is from a backdrop that shades evenly from rim to rim."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in pixels.shape), indexing="ij")
    terms, rim = np.dstack([x**0, x, y]), border(pixels)
    plain = (
        np.abs(rim - np.median(rim)) <= 30 + np.abs(rim - np.median(rim)).min()
    )  # the object may touch the rim
    plane = np.linalg.lstsq(border(terms)[plain], rim[plain])[0]
    return np.abs(pixels - terms @ plane)


def _cropped(ink: np.ndarray) -> np.ndarray:
    return ink[ndimage.find_objects((ink > 0).astype(np.int8))[0]]


def _placed(ink: np.ndarray, form: Form, cutout: Cutout) -> np.ndarray:
    """Scale the object to the usual extent, and centre it as far as the frame allows."""
    scale = min(
        cutout.extent / max(ink.shape), form.height / ink.shape[0], form.width / ink.shape[1]
    )
    height, width = (max(round(side * scale), 1) for side in ink.shape)
    small = Image.fromarray(ink.astype(np.float32)).resize((width, height), Image.Resampling.BOX)
    figure = np.asarray(small) / np.asarray(small).max()
    middle = ndimage.center_of_mass(figure) if cutout.by_mass else (height / 2, width / 2)
    top = int(np.clip(round(form.height / 2 - middle[0]), 0, form.height - height))
    left = int(np.clip(round(form.width / 2 - middle[1]), 0, form.width - width))
    pixels = np.zeros(form.shape, np.uint8)
    pixels[top : top + height, left : left + width] = np.rint(255 * figure)
    return pixels
