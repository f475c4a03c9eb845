"""PDF pages: scans at their own resolution, and drawings at a fixed one."""

import math
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

import numpy as np

from symbrowser.collection.decoding.ink import dark_on_light
from symbrowser.collection.limits import check_pages, check_pixels
from symbrowser.core.arrays import Array, Image
from symbrowser.core.geometry import Box

VECTOR_DPI = 200
SMALLEST_SIDE = 256
"""Vector art is drawn with at least this many pixels along its longer side."""

_POINTS_PER_INCH = 72
_INSET = 0.05
PDFIUM_LOCK = threading.Lock()
"""PDFium allows one caller at a time in the whole process, even with separate documents."""


def count_pages(stream: IO[bytes]) -> int:
    with _document(stream) as document:
        check_pages(len(document))
        return len(document)


def creator(stream: IO[bytes]) -> str:
    with _document(stream) as document:
        return str(document.get_metadata_value("Creator"))


def measure(stream: IO[bytes], page: int) -> tuple[int, int]:
    with _document(stream) as document, closing(document[page]) as sheet:
        return _pixel_size(sheet)


def decode(stream: IO[bytes], page: int) -> Image:
    return dark_on_light(_rendered(stream, page, in_colour=False))


def colours(stream: IO[bytes], page: int) -> Array:
    return _rendered(stream, page, in_colour=True)


def page_labels(stream: IO[bytes]) -> list[str]:
    with _document(stream) as document:
        return [document.get_page_label(page) for page in range(len(document))]


def words(stream: IO[bytes], pages: Iterable[int]) -> dict[int, list[tuple[int, str, Box]]]:
    """Return the words of each page's text, with the numbers of their lines and their boxes in pixels."""
    found = {}
    with _document(stream) as document:
        for page in pages:
            with closing(document[page]) as sheet, closing(sheet.get_textpage()) as text:
                found[page] = list(_words_on(sheet, text))
    return found


def _words_on(sheet: Any, text: Any) -> Iterator[tuple[int, str, Box]]:
    from pypdfium2 import PdfPosConv, raw

    # Read one by one, the characters keep the numbers by which their boxes go.
    characters = "".join(chr(raw.FPDFText_GetUnicode(text, n) or 32) for n in range(text.count_chars()))
    if not characters.strip():
        return
    size, line = _pixel_size(sheet), 0
    places = PdfPosConv(sheet, (0, 0, *size, 0))
    for word in re.finditer(r"[^\s\x00-\x1f\ufffe]+|[\n\x02\ufffe]", characters):
        if word[0] in "\n\x02\ufffe":  # the last two are PDFium's marks for a hyphen that ends a line
            line += 1
            continue
        edges = np.array([text.get_charbox(n) for n in range(*word.span())])
        corners = np.array(
            [places.to_bitmap(*edges[:, :2].min(axis=0)), places.to_bitmap(*edges[:, 2:].max(axis=0))]
        )
        low, high = np.maximum(corners.min(axis=0) - 1, 0), np.minimum(corners.max(axis=0) + 1, size)
        if (high > low).all():
            spelled = word[0].encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            yield line, spelled, Box(*low.tolist(), *(high - low).tolist())


def _rendered(stream: IO[bytes], page: int, *, in_colour: bool) -> Array:
    import pypdfium2
    from pypdfium2 import raw

    with _document(stream) as document, closing(document[page]) as sheet:
        width, height = _pixel_size(sheet)
        # PDFium rounds an image's edges outwards, and a scan stretched by one pixel is blurred all over.
        across, down = (width - 2 * _INSET) / sheet.get_width(), (height - 2 * _INSET) / sheet.get_height()
        matrix, clip = raw.FS_MATRIX(across, 0, 0, down, _INSET, _INSET), raw.FS_RECTF(0, 0, width, height)
        layout = raw.FPDFBitmap_BGR if in_colour else raw.FPDFBitmap_Gray
        with closing(pypdfium2.PdfBitmap.new_native(width, height, layout)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            raw.FPDF_RenderPageBitmapWithMatrix(bitmap, sheet, matrix, clip, raw.FPDF_ANNOT)
            pixels = bitmap.to_numpy()
            return np.array(pixels[..., ::-1] if in_colour else pixels.reshape(height, width))


@contextmanager
def _document(stream: IO[bytes]) -> Iterator[Any]:
    import pypdfium2

    with PDFIUM_LOCK, closing(pypdfium2.PdfDocument(stream)) as document:
        yield document


def _pixel_size(sheet: Any) -> tuple[int, int]:
    width, height = sheet.get_size()
    scale = _scan_scale(sheet) or max(VECTOR_DPI / _POINTS_PER_INCH, SMALLEST_SIDE / max(width, height))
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
