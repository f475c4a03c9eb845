"""Opens bitmaps under our own size limit, and leaves Pillow's as the host program set it."""

import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import IO

from PIL import Image as Pillow

from symbrowser.collection.limits import MAX_PIXELS, check_pixels, too_many_pixels
from symbrowser.core.errors import ImageError

# Naming the formats keeps out those that Pillow hands to other programs, such as EPS.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF")
_LIMIT_LOCK = threading.Lock()


@contextmanager
def opened_picture(stream: IO[bytes], frame: int) -> Iterator[Pillow.Image]:
    try:
        with _identified(stream) as picture:
            picture.seek(frame)
            check_pixels(*picture.size)
            with nullcontext() if _within_hosts_limit(picture) else _our_limit():
                yield picture
    except (Pillow.DecompressionBombError, Pillow.DecompressionBombWarning) as error:
        raise too_many_pixels() from error


def _identified(stream: IO[bytes]) -> Pillow.Image:
    """Ask the formats' readers directly, since `Pillow.open` would apply the host's limit."""
    stream.seek(0)
    start = stream.read(16)
    Pillow.preinit()
    for name in _FORMATS:
        if name not in Pillow.OPEN:
            Pillow.init()
        reader, accepts = Pillow.OPEN.get(name, (None, None))
        if reader and accepts and accepts(start) is True:
            stream.seek(0)
            with suppress(SyntaxError, IndexError, TypeError, struct.error):
                return reader(stream, "")
    raise ImageError("it is damaged, or not an image of a supported kind")


def _within_hosts_limit(picture: Pillow.Image) -> bool:
    limit = Pillow.MAX_IMAGE_PIXELS
    return not _LIMIT_LOCK.locked() and (limit is None or picture.width * picture.height <= limit)


@contextmanager
def _our_limit() -> Iterator[None]:
    """Some readers check the process's limit as they decode, so it is lifted for just that long."""
    with _LIMIT_LOCK:
        hosts, Pillow.MAX_IMAGE_PIXELS = Pillow.MAX_IMAGE_PIXELS, MAX_PIXELS
        try:
            yield
        finally:
            Pillow.MAX_IMAGE_PIXELS = hosts
