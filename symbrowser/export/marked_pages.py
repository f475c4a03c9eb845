"""A PDF of the pages, with a named box round each hit. Boxes and names stay sharp and searchable."""

import ctypes
import io
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2

from symbrowser.collection.decoding.pdf import PDFIUM_LOCK, VECTOR_DPI
from symbrowser.core.files import EXPORT_MARK, replacing
from symbrowser.core.progress import Progress
from symbrowser.indexing.page_store import PageStore
from symbrowser.search.review import Hit

_COLOURS = (
    (214, 39, 40), (31, 119, 180), (44, 140, 44), (148, 73, 189), (230, 110, 0), (0, 150, 160),
    (200, 50, 150), (140, 86, 75), (120, 125, 0), (60, 60, 200), (0, 110, 90), (110, 110, 110),
)  # fmt: skip
_POINTS_A_PIXEL = 72 / VECTOR_DPI
_LONGEST_SIDE = 14400  # points; PDF readers refuse more


def colour_for(number: int) -> tuple[int, int, int]:
    """Return the colour of a name, by its number among those that were found: on screen and on paper."""
    return _COLOURS[number % len(_COLOURS)]


def save_marked_pages(path: Path, store: PageStore, counted: Sequence[Hit], progress: Progress) -> None:
    import matplotlib
    import pypdf
    import pypdfium2
    from pypdfium2 import raw

    names = list(dict.fromkeys(mark.name for mark in counted))
    face = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf").read_bytes()
    with PDFIUM_LOCK:
        document = pypdfium2.PdfDocument.new()
        face_bytes = (ctypes.c_uint8 * len(face)).from_buffer_copy(face)
        font = raw.FPDFText_LoadFont(document, face_bytes, len(face), raw.FPDF_FONT_TRUETYPE, True)
    try:
        for position in range(len(store)):
            progress("Marking up pages", position, len(store))
            picture = cv2.imencode(".jpg", store.pixels(position), [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
            width, height = store.size(position)
            scale = min(_POINTS_A_PIXEL, _LONGEST_SIDE / max(width, height))
            with PDFIUM_LOCK, closing(document.new_page(width * scale, height * scale)) as page:
                image = pypdfium2.PdfImage.new(document)
                image.load_jpeg(io.BytesIO(picture.data), inline=True)
                image.set_matrix(pypdfium2.PdfMatrix().scale(width * scale, height * scale))
                page.insert_obj(image)
                for mark in counted:
                    if mark.position == position:
                        _draw(page, font, mark, colour_for(names.index(mark.name)), scale)
                page.gen_content()
        # PDFium ignores failed writes, so it writes only to memory.
        with PDFIUM_LOCK:
            document.save(content := io.BytesIO())
    finally:
        with PDFIUM_LOCK:
            raw.FPDFFont_Close(font)
            document.close()
    writer = pypdf.PdfWriter(clone_from=content)
    writer.add_metadata({"/Creator": EXPORT_MARK})
    with replacing(path) as draft, draft.open("wb") as file:
        writer.write(file)


def _draw(page: Any, font: Any, mark: Hit, colour: tuple[int, int, int], scale: float) -> None:
    from pypdfium2 import raw

    assert mark.box is not None
    left, down, width, height = (side * scale for side in mark.box)
    top, size = page.get_height() - down, min(max(0.2 * max(width, height), 4), 10)
    outline = raw.FPDFPageObj_CreateNewRect(left, top - height, width, height)
    raw.FPDFPageObj_SetStrokeColor(outline, *colour, 255)
    raw.FPDFPageObj_SetStrokeWidth(outline, size / 6)
    raw.FPDFPath_SetDrawMode(outline, raw.FPDF_FILLMODE_NONE, True)
    raw.FPDFPage_InsertObject(page, outline)
    if mark.name:
        label = raw.FPDFPageObj_CreateTextObj(page.pdf, font, size)
        text = ctypes.create_string_buffer(f"{mark.name}\0".encode("utf-16-le", "replace"))
        raw.FPDFText_SetText(label, ctypes.cast(text, raw.FPDF_WIDESTRING))
        raw.FPDFPageObj_SetFillColor(label, *colour, 255)
        raw.FPDFPageObj_Transform(label, 1, 0, 0, 1, left, top + size / 3)
        raw.FPDFPage_InsertObject(page, label)
