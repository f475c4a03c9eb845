"""PDF pages: scans at their own resolution, and drawings at a fixed one."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

import numpy as np

from symbrowser.collection.decoding.ink import dark_on_light
from symbrowser.collection.limits import check_pages, check_pixels
from symbrowser.core.arrays import Image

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
    import pypdfium2
    from pypdfium2 import raw

    with _document(stream) as document, closing(document[page]) as sheet:
        width, height = _pixel_size(sheet)
        # PDFium rounds an image's edges outwards, and a scan stretched by one pixel is blurred all over.
        across, down = (width - 2 * _INSET) / sheet.get_width(), (height - 2 * _INSET) / sheet.get_height()
        matrix, clip = raw.FS_MATRIX(across, 0, 0, down, _INSET, _INSET), raw.FS_RECTF(0, 0, width, height)
        with closing(pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_Gray)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
            raw.FPDF_RenderPageBitmapWithMatrix(bitmap, sheet, matrix, clip, raw.FPDF_ANNOT)
            grey = np.array(bitmap.to_numpy()).reshape(height, width)
    return dark_on_light(grey)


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
