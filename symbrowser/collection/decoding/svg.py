"""SVG drawings, through resvg."""

import io
import re
from typing import IO
from xml.etree.ElementTree import Element, tostring

from defusedxml.ElementTree import fromstring

from symbrowser.collection.decoding import raster
from symbrowser.collection.decoding.pdf import SMALLEST_SIDE, VECTOR_DPI
from symbrowser.collection.limits import MAX_XML_BYTES, check_pixels
from symbrowser.core.arrays import Array, Image
from symbrowser.core.errors import ImageError

_CSS_DPI = 96
_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72, "pc": 6}
_LENGTH = re.compile(r"\s*([0-9.]+(?:[eE][-+]?[0-9]+)?)\s*(px|in|cm|mm|pt|pc)?\s*")


def measure(stream: IO[bytes], page: int) -> tuple[int, int]:
    return _pixel_size(_parse(stream))


def decode(stream: IO[bytes], page: int) -> Image:
    return raster.decode(_rendered(stream), 0)


def colours(stream: IO[bytes], page: int) -> Array:
    return raster.colours(_rendered(stream), 0)


def _rendered(stream: IO[bytes]) -> IO[bytes]:
    import resvg_py

    root = _parse(stream)
    width, height = _pixel_size(root)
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
    return io.BytesIO(png)


def _parse(stream: IO[bytes]) -> Element:
    if stream.seek(0, io.SEEK_END) > MAX_XML_BYTES:
        raise ImageError(f"it is larger than {MAX_XML_BYTES // 10**6} MB; export it as PDF")
    stream.seek(0)
    # Illustrator declares entities. Expat bounds their growth, and external ones stay forbidden.
    root = fromstring(stream.read(), forbid_entities=False)
    if root.tag == "svg":
        root.set("xmlns", "http://www.w3.org/2000/svg")
    # A linked picture lies outside the file, where no stamp would notice it change.
    for element in root.iterfind(".//{*}image"):
        if any(key.endswith("href") and not link.startswith("data:") for key, link in element.items()):
            raise ImageError("it links to another picture; embed that, or export it as PNG")
    return root


def _stated_size(root: Element, dpi: float) -> tuple[float, float]:
    lengths = [_LENGTH.fullmatch(root.get(side, "")) for side in ("width", "height")]
    sides = [float(found[1]) * dpi / _PER_INCH.get(found[2], dpi) for found in lengths if found]
    if len(sides) < 2:
        sides = [float(number) for number in root.get("viewBox", "").replace(",", " ").split()[2:]]
    if len(sides) != 2 or min(sides) <= 0:
        raise ImageError("it states no size; give it a viewBox")
    return sides[0], sides[1]


def _pixel_size(root: Element) -> tuple[int, int]:
    width, height = _stated_size(root, VECTOR_DPI)
    check_pixels(width, height)
    zoom = max(1, SMALLEST_SIDE / max(width, height))
    return max(1, round(width * zoom)), max(1, round(height * zoom))


def _fallback_font() -> dict:
    """Name a font that is surely there: resvg leaves out text whose family it cannot find."""
    from matplotlib import get_data_path

    families = ("font_family", "serif_family", "sans_serif_family", "monospace_family")
    file = f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf"
    return {"font_files": [file], **dict.fromkeys(families, "DejaVu Sans")}
