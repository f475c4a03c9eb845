"""Short numbers and names that stand for contents."""

import hashlib

import numpy as np

from symbrowser.core.arrays import Image


def digest_of(*parts: object) -> int:
    """Return a signed 64-bit number for bytes and plain values."""
    return int.from_bytes(_hashed(parts)[:8], signed=True)


def pixel_digest(image: Image) -> int:
    return digest_of(b"%d %d " % image.shape, np.ascontiguousarray(image).data)


def key_of(*parts: object) -> str:
    """Return a file name for bytes and plain values."""
    return _hashed(parts)[:12].hex()


def _hashed(parts: tuple[object, ...]) -> bytes:
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(part if isinstance(part, bytes | memoryview) else ascii(part).encode())
    return hashed.digest()
