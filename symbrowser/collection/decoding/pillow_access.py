"""Opens bitmaps under our own size limit, and leaves Pillow's as the host program set it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from PIL import Image as Pillow

from symbrowser.collection.limits import MAX_PIXELS, check_pixels, too_many_pixels
from symbrowser.core.errors import ImageError

# Naming the formats keeps out those that Pillow hands to other programs, such as EPS.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF")


class _PixelLimit:
    """Pillow has one limit for the whole process, so ours holds only while we have a picture open."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._hosts: int | None = None

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._holders:
                self._hosts, Pillow.MAX_IMAGE_PIXELS = Pillow.MAX_IMAGE_PIXELS, MAX_PIXELS
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    Pillow.MAX_IMAGE_PIXELS = self._hosts


our_pixel_limit = _PixelLimit().held


@contextmanager
def opened_picture(stream: IO[bytes], frame: int) -> Iterator[Pillow.Image]:
    try:
        # Given a path instead, Pillow maps an uncompressed TIFF and then turns it wrongly.
        with our_pixel_limit(), Pillow.open(stream, formats=_FORMATS) as picture:
            picture.seek(frame)
            check_pixels(*picture.size)
            yield picture
    except (Pillow.DecompressionBombError, Pillow.DecompressionBombWarning) as error:
        raise too_many_pixels() from error
    except Pillow.UnidentifiedImageError as error:
        raise ImageError("it is damaged, or not an image of a supported kind") from error
