"""Bitmap formats, through Pillow."""

import struct
from typing import IO

import numpy as np
from PIL import ExifTags, ImageOps
from PIL import Image as Pillow

from symbrowser.collection.decoding.ink import FAINT, contrast, dark_on_light, to_bytes
from symbrowser.collection.decoding.pillow_access import opened_picture, our_pixel_limit
from symbrowser.collection.limits import check_pages
from symbrowser.core.arrays import Array, Image
from symbrowser.core.errors import ImageError
from symbrowser.core.files import EXPORT_MARK, OWN_EXPORT

SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".bmp", ".dib", ".gif", ".webp", ".avif"}
    | {".pbm", ".pgm", ".ppm", ".pnm", ".jp2", ".j2k", ".jpf", ".jpx"}
)

_STRIP_PIXELS = 4_000_000
_REDUCED_OR_MASK = 0b101


def decode(stream: IO[bytes], page: int) -> Image:
    with opened_picture(stream, page) as picture:
        if picture.info.get("Software") == EXPORT_MARK:
            raise ImageError(OWN_EXPORT)
        picture.draft("L", None)  # a colour JPEG then decodes in a quarter of the memory
        ImageOps.exif_transpose(picture, in_place=True)
        planes = _planes(picture)
        picture.close()
    return dark_on_light(*planes)


def colours(stream: IO[bytes], page: int) -> Array:
    with opened_picture(stream, page) as picture:
        if picture.mode in ("RGB", "CMYK", "YCbCr", "P", "L") and not picture.has_transparency_data:
            return np.asarray(ImageOps.exif_transpose(picture).convert("RGB"))
    # Deep grey has no colour, and ink on transparency has no paper to be shown on.
    stream.seek(0)
    return np.repeat(decode(stream, page)[..., None], 3, axis=2)


def from_picture(picture: Pillow.Image) -> Image:
    with our_pixel_limit():
        return dark_on_light(*_planes(picture))


def measure(stream: IO[bytes], page: int) -> tuple[int, int]:
    with opened_picture(stream, page) as picture:
        # Pillow has turned a TIFF's size already. Asking a PNG for its EXIF would decode it.
        stated = picture.format != "TIFF" and "exif" in picture.info
        turned = stated and picture.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (picture.height, picture.width) if turned else picture.size


def tiff_pages(stream: IO[bytes]) -> list[int]:
    """Return the frames that are pages, leaving out thumbnails and masks."""
    if _has_one_frame(stream):
        return [0]
    pages: list[int] = []
    with opened_picture(stream, 0) as picture:
        frame = 0
        while True:
            check_pages(frame)
            try:
                picture.seek(frame)
            except EOFError:
                break
            except Exception:
                # The earlier pages are good, and loading this one will say what is wrong with it.
                return [*pages, frame]
            if not picture.getexif().get(ExifTags.Base.NewSubfileType, 0) & _REDUCED_OR_MASK:
                pages.append(frame)
            frame += 1
    return pages or [0]


def _has_one_frame(stream: IO[bytes]) -> bool:
    """Follow a classic TIFF's first link, which is twenty times quicker than having Pillow parse it."""
    header = stream.read(8)
    order = {b"II*\0": "<", b"MM\0*": ">"}.get(header[:4])
    if order is None:
        return not header.startswith((b"II+", b"MM\0+"))
    try:
        stream.seek(*struct.unpack(order + "I", header[4:]))
        (tags,) = struct.unpack(order + "H", stream.read(2))
    except struct.error:
        return True
    stream.seek(12 * tags, 1)
    return not any(stream.read(4))


def _planes(picture: Pillow.Image) -> tuple[Image, Image | None]:
    """Return the grey levels and, if there is any transparency, the opacity."""
    if picture.mode.startswith(("I", "F")):
        values = np.asarray(picture)
        clear = picture.info.get("transparency")
        return to_bytes(values), None if clear is None else (values != clear) * np.uint8(255)
    if picture.mode == "LAB":
        return np.array(picture.getchannel("L")), None
    if picture.has_transparency_data:
        alpha = _channel(picture, "RGBA", "A")
        if alpha.min() < 255:
            return _channel(picture, "RGBA", "L"), alpha
        del alpha
    grey = _channel(picture, picture.mode, "L")
    if picture.mode not in ("1", "L") and contrast(grey) < FAINT:
        # Yellow on white, or red on green, is nearly invisible in grey.
        grey = max((_channel(picture, "RGBA", band) for band in "RGB"), key=contrast)
    return grey, None


def _channel(picture: Pillow.Image, mode: str, band: str) -> Image:
    """Extract a band of the picture in a mode, or its grey ('L'), strip by strip so that no copy is whole."""
    width, height = picture.size
    channel = np.empty((height, width), np.uint8)
    rows = max(1, _STRIP_PIXELS // width)
    for top in range(0, height, rows):
        strip = picture if rows >= height else picture.crop((0, top, width, min(top + rows, height)))
        if strip.mode != mode:
            strip = strip.convert(mode)
        channel[top : top + rows] = np.asarray(strip.convert("L") if band == "L" else strip.getchannel(band))
    return channel
