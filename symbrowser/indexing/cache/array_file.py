"""The cache's file format: named arrays in one file that is checked, then memory-mapped.

The arrays' bytes come first, then a JSON table of contents, its length, and a CRC of it all.
"""

import json
import mmap
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.files import replacing

_ALIGNMENT = 64
_NUMBER = struct.Struct("<I")
_BLOCK = 1 << 22


def write_arrays(path: Path, arrays: Mapping[str, Array | Iterable[Array]]) -> dict[str, Array]:
    """Store arrays, each given whole or as pieces along its first axis, and return views of them."""
    with replacing(path, make_folder=True) as draft, draft.open("wb") as file:
        checksum = 0
        for block in _blocks(arrays):
            file.write(block)
            checksum = zlib.crc32(block, checksum)
        file.write(_NUMBER.pack(checksum))
    stored = read_arrays(path)
    if stored is None:
        raise SymbrowserError("The cache was cleared or damaged while it was being written. Try again.")
    return stored


def copy_arrays(path: Path) -> dict[str, Array] | None:
    """Read a file that will be replaced later, which Windows refuses for as long as it is mapped."""
    views = read_arrays(path)
    return views and {name: view.copy() for name, view in views.items()}


def read_arrays(path: Path) -> dict[str, Array] | None:
    """Return read-only views of the arrays, or None if the file is missing or damaged."""
    try:
        with path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            end = len(mapped) - _NUMBER.size
            checksum = 0
            # Reading through the map would count the whole file as this process's memory.
            for start in range(0, end, _BLOCK):
                checksum = zlib.crc32(file.read(min(_BLOCK, end - start)), checksum)
    except (OSError, ValueError):
        return None
    if end < _NUMBER.size or mapped[end:] != _NUMBER.pack(checksum):
        return None
    end -= _NUMBER.size
    (length,) = _NUMBER.unpack_from(mapped, end)
    contents = json.loads(mapped[end - length : end])
    return {name: np.ndarray(shape, dtype, mapped, start) for name, (shape, dtype, start) in contents.items()}


def _blocks(arrays: Mapping[str, Array | Iterable[Array]]) -> Iterator[bytes]:
    contents = {}
    position = 0
    for name, pieces in arrays.items():
        yield bytes(-position % _ALIGNMENT)
        start = position = position + -position % _ALIGNMENT
        shape: list[int] = []
        for piece in [pieces] if isinstance(pieces, np.ndarray | np.generic) else pieces:
            shape = [shape[0] + len(piece), *shape[1:]] if shape else list(piece.shape)
            position += piece.nbytes
            yield piece.tobytes()
        contents[name] = (shape, piece.dtype.str, start)
    table = json.dumps(contents).encode()
    yield table + _NUMBER.pack(len(table))
