"""Decoding an image file into what a person sees when they open it."""

import contextlib
import functools
import io
import os
import warnings
from collections.abc import Iterator
from typing import IO

import numpy as np
import pi_heif
from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from ..errors import InputError

MAX_PIXELS = 250_000_000  # the largest phone cameras take 200 million
# Only these: some of Pillow's other formats hand the file to an outside program.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "GIF", "BMP", "TIFF", "PPM")

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".avif", ".heic", ".heif"),
    *(".gif", ".bmp", ".tif", ".tiff", ".ppm", ".pgm", ".pbm"),
)

ImageSource = str | os.PathLike[str] | bytes | IO[bytes]


@functools.cache
def _set_up_pillow() -> None:
    pi_heif.register_heif_opener()
    if Image.MAX_IMAGE_PIXELS is not None:  # its own limit would refuse real photos
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning, module="PIL")


def read_image(source: ImageSource, *, at_least: int | None = None, bits: int = 8) -> Image.Image:
    """Decode a path, bytes or a binary file into an upright, opaque, 8-bit "L" or "RGB" image.

    With `at_least`, a JPEG may come smaller, which is much faster, but no side below that.
    A 16-bit file is scaled from the 8, 12 or 16 bits that its values need, or from `bits` if
    that is more. The result's `info` holds the "bits" used and the file's upright "size".
    """
    source = io.BytesIO(source) if isinstance(source, bytes | bytearray) else source
    with _opened(source) as image:
        return _decode(image, source, at_least, bits)


def as_seen(image: Image.Image, bits: int = 8) -> Image.Image:
    """What `read_image` gives, for an image that is open already."""
    return _decode(image.copy(), b"", None, bits)


def upright_size(source: ImageSource) -> tuple[int, int]:
    """An image's width and height, from its header."""
    with _opened(source) as image:
        # Pillow has turned a TIFF's size already, and a PNG's EXIF may come after all its pixels.
        turned = (
            image.format != "TIFF"
            and "exif" in image.info
            and image.getexif().get(274) in (5, 6, 7, 8)
        )
        return (image.height, image.width) if turned else image.size


@contextlib.contextmanager
def _opened(source: ImageSource) -> Iterator[Image.Image]:
    _set_up_pillow()
    try:
        with Image.open(source, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError as error:
        raise InputError(f"The image is over the limit of {MAX_PIXELS:,} pixels.") from error
    except UnidentifiedImageError as error:
        raise InputError(
            "This is not an image in a known format (JPEG, PNG, WebP, AVIF, HEIC, GIF, BMP, TIFF)."
        ) from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"The file can't be opened: {error.strerror}.") from error
    except Exception as error:  # the decoders raise many types for one thing, a broken file
        raise InputError(f"The image is damaged or cut short ({error}).") from error


def _decode(
    image: Image.Image, source: ImageSource, at_least: int | None, bits: int
) -> Image.Image:
    size = image.size
    if at_least:
        image.draft(None, (at_least, at_least))
    deep_colour = "RGB;16" in str(getattr(image, "tile", [])[:1])
    stored = image.size
    ImageOps.exif_transpose(image, in_place=True)
    size = size if image.size == stored else size[::-1]
    if image.mode.startswith(("I", "F")):
        image, bits = _to_bytes(np.asarray(image), bits, image.info.get("transparency"))
    elif deep_colour and np.asarray(image).max() < 16:
        # Pillow keeps the high byte of 16-bit colour, and that is nearly all zero for 12-bit data.
        image, bits = _to_bytes(np.asarray(image, np.uint16) << 8 | _low_bytes(source), bits, None)
    else:
        bits = 16 if deep_colour else 0
    grey = image.mode in ("1", "L", "LA", "La")
    if image.has_transparency_data:
        image = opaque(image.convert("LA" if grey else "RGBA"))
    image = image.convert("L" if grey else "RGB")
    image.info = {"bits": bits, "size": size}
    return image


def _low_bytes(source: ImageSource) -> np.ndarray:
    """Decode 16-bit colour as if its byte order were the other one."""

    def swapped(mode: str) -> str:
        return mode[:-1] + ("L" if mode.endswith("B") else "B")

    with Image.open(source, formats=FORMATS) as image:
        image.tile = [
            tile._replace(
                args=swapped(args) if isinstance(args, str) else (swapped(args[0]), *args[1:])
            )
            for tile in image.tile
            if (args := tile.args)
        ]
        return np.asarray(ImageOps.exif_transpose(image))


def _to_bytes(values: np.ndarray, bits: int, transparent: int | None) -> tuple[Image.Image, int]:
    numbers = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    low, high = float(numbers.min()), float(numbers.max())
    if low < 0 or high > 65535:  # measurements with no natural black and white
        bits = 0
    elif values.dtype.kind == "f" and high <= 1:
        low, high, bits = 0, 1, 0
    else:
        bits = next(depth for depth in (8, 12, 16) if depth >= bits and high < 2**depth)
        low, high = 0, 2**bits - 1
    numbers -= low
    numbers *= 255 / ((high - low) or 1)
    image = Image.fromarray(np.rint(numbers, out=numbers).astype(np.uint8))
    if transparent is not None:
        image.putalpha(Image.fromarray(values != transparent))
    return image, bits


def opaque(image: Image.Image) -> Image.Image:
    """Lay the image on white, or on black if it is light ink that white would hide."""
    alpha = image.getchannel("A")
    if alpha.getextrema() == (255, 255):
        return image.convert(image.mode[:-1])
    ink = ImageStat.Stat(image.convert("L"), alpha)
    light_ink = 0 < ink.count[0] < 0.9 * image.width * image.height and ink.mean[0] > 170
    canvas = Image.new(image.mode[:-1], image.size, "black" if light_ink else "white")
    canvas.paste(image, mask=alpha)
    return canvas
