"""The sizes beyond which input is refused from its header, before memory is spent on it."""

from symbrowser.core.errors import ImageError

MAX_PIXELS = 600_000_000
"""An A0 sheet at 600 dpi has 558 million."""
MAX_PAGES = 20_000
MAX_UNZIPPED_BYTES = 2_000_000_000
"""For each file in a zip."""
MAX_TEXT_BYTES = 256_000_000
"""For a table or a JSON file, which may describe a whole collection."""
MAX_XML_BYTES = 64_000_000
MAX_YAML_BYTES = 1_000_000


def check_pixels(width: float, height: float) -> None:
    if not width * height <= MAX_PIXELS:
        raise too_many_pixels()


def too_many_pixels() -> ImageError:
    return ImageError(f"it has more than {MAX_PIXELS // 10**6} megapixels; save it at a lower resolution")


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise ImageError(f"it has more than {MAX_PAGES:,} pages; split it")
