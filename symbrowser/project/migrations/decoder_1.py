"""How release 0.1.0 decoded a file. Frozen: its verdicts are keyed by exactly these pixels.

It shares with today's decoder only what cannot change a pixel: opening a file, locks and limits.
"""

import hashlib
import io
import math
import re
from contextlib import closing
from typing import IO, Any
from xml.etree.ElementTree import Element, tostring

import numpy as np
from defusedxml.ElementTree import fromstring
from PIL import Image as Pillow
from PIL import ImageOps

from symbrowser.collection.decoding.frames import Frame, reading
from symbrowser.collection.decoding.pdf import PDFIUM_LOCK
from symbrowser.collection.decoding.pillow_access import opened_picture
from symbrowser.collection.limits import check_pixels
from symbrowser.core.arrays import Image
from symbrowser.core.errors import ImageError
from symbrowser.project.migrations.ink_1 import FAINT, contrast, dark_on_light, to_bytes

_VECTOR_DPI = 200
_SMALLEST_SIDE = 256
_POINTS_PER_INCH = 72
_INSET = 0.05
_STRIP_PIXELS = 4_000_000
_CSS_DPI = 96
_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72, "pc": 6}
_LENGTH = re.compile(r"\s*([0-9.]+(?:[eE][-+]?[0-9]+)?)\s*(px|in|cm|mm|pt|pc)?\s*")


def released_pixels(frame: Frame) -> Image:
    """Raises ImageError for a file that the release could not use either."""
    with reading(frame.file) as stream:
        if frame.file.suffix == ".pdf":
            return _pdf(stream, frame.number)
        return _svg(stream) if frame.file.suffix == ".svg" else _bitmap(stream, frame.number)


def released_key(content: Image | str) -> int:
    """Return the number that an image or a typed word was stored under."""
    data = (
        content.encode(errors="replace")
        if isinstance(content, str)
        else b"%d %d " % content.shape + content.tobytes()
    )
    return int.from_bytes(hashlib.sha256(data).digest()[:8], signed=True)


def _bitmap(stream: IO[bytes], page: int) -> Image:
    with opened_picture(stream, page) as picture:
        picture.draft("L", None)  # a colour JPEG then decodes in a quarter of the memory
        ImageOps.exif_transpose(picture, in_place=True)
        planes = _planes(picture)
        picture.close()
    return dark_on_light(*planes)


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


def _pdf(stream: IO[bytes], page: int) -> Image:
    import pypdfium2
    from pypdfium2 import raw

    with PDFIUM_LOCK, closing(pypdfium2.PdfDocument(stream)) as document, closing(document[page]) as sheet:
        width, height = _pdf_size(sheet)
        # PDFium rounds an image's edges outwards, and a scan stretched by one pixel is blurred all over.
        across, down = (width - 2 * _INSET) / sheet.get_width(), (height - 2 * _INSET) / sheet.get_height()
        matrix, clip = raw.FS_MATRIX(across, 0, 0, down, _INSET, _INSET), raw.FS_RECTF(0, 0, width, height)
        with closing(pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_Gray)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            raw.FPDF_RenderPageBitmapWithMatrix(bitmap, sheet, matrix, clip, raw.FPDF_ANNOT)
            grey = np.array(bitmap.to_numpy()).reshape(height, width)
    return dark_on_light(grey)


def _pdf_size(sheet: Any) -> tuple[int, int]:
    width, height = sheet.get_size()
    scale = _scan_scale(sheet) or max(_VECTOR_DPI / _POINTS_PER_INCH, _SMALLEST_SIDE / max(width, height))
    check_pixels(width * scale, height * scale)
    return max(1, round(width * scale)), max(1, round(height * scale))


def _scan_scale(sheet: Any) -> float | None:
    """Return the pixels per point of the finest image that covers most of the page, if it is a scan."""
    from pypdfium2 import raw

    scales, paths = [], 0
    for part in sheet.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH], max_depth=1):
        if part.type == raw.FPDF_PAGEOBJ_PATH:
            paths += 1
            if paths > 20:
                return None  # a drawing, even if it lies over a picture
            continue
        left, bottom, right, top = part.get_bounds()
        area = (right - left) * (top - bottom)
        if area > 0.5 * math.prod(sheet.get_size()):
            scales.append(math.sqrt(math.prod(part.get_px_size()) / area))
    return max(scales, default=None)


def _svg(stream: IO[bytes]) -> Image:
    import resvg_py

    root = fromstring(stream.read(), forbid_entities=False)
    if root.tag == "svg":
        root.set("xmlns", "http://www.w3.org/2000/svg")
    width, height = _svg_size(root)
    if "viewBox" not in root.attrib:
        root.set("viewBox", "0 0 {} {}".format(*_stated_size(root, _CSS_DPI)))
    root.attrib.update(width=str(width), height=str(height))
    lettered = root.find(".//{*}text") is not None
    png = resvg_py.svg_to_bytes(
        svg_string=tostring(root, encoding="unicode"),
        dpi=_CSS_DPI,
        skip_system_fonts=not lettered,
        **(_fallback_font() if lettered else {}),
    )
    return _bitmap(io.BytesIO(png), 0)


def _stated_size(root: Element, dpi: float) -> tuple[float, float]:
    lengths = [_LENGTH.fullmatch(root.get(side, "")) for side in ("width", "height")]
    sides = [float(found[1]) * dpi / _PER_INCH.get(found[2], dpi) for found in lengths if found]
    if len(sides) < 2:
        sides = [float(number) for number in root.get("viewBox", "").replace(",", " ").split()[2:]]
    if len(sides) != 2 or min(sides) <= 0:
        raise ImageError("it states no size; give it a viewBox")
    return sides[0], sides[1]


def _svg_size(root: Element) -> tuple[int, int]:
    width, height = _stated_size(root, _VECTOR_DPI)
    check_pixels(width, height)
    zoom = max(1, _SMALLEST_SIDE / max(width, height))
    return max(1, round(width * zoom)), max(1, round(height * zoom))


def _fallback_font() -> dict:
    """Name a font that is surely there: resvg leaves out text whose family it cannot find."""
    from matplotlib import get_data_path

    families = ("font_family", "serif_family", "sans_serif_family", "monospace_family")
    file = f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf"
    return {"font_files": [file], **dict.fromkeys(families, "DejaVu Sans")}
