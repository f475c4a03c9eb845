"""A trained dictionary, and its file: a NumPy .npz archive with a JSON header."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np

from symbrowser.core.arrays import Arrays
from symbrowser.core.digests import key_of
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.files import StrPath, replacing
from symbrowser.core.parameters import Value

FORMAT_VERSION = 1
MAX_BYTES = 1 << 30
TAUGHT_FROM = "taught from"
"""The array that identifies the images whose text a dictionary was told."""
_HEADER = "symbrowser-dictionary"


@dataclass(frozen=True, eq=False)
class Dictionary:
    """What a method has learned from some images. It serves any collection of the same kind."""

    method: str
    settings: dict[str, Value]
    """The parameters that it was trained with, and must be used with."""
    seed: int
    images: int
    """How many of the user's images it has learned from."""
    arrays: Arrays
    convergence: dict[str, list[float]] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        contents = (np.asarray(self.arrays[name]).tobytes() for name in sorted(self.arrays))
        return key_of(self.method, *contents)

    @property
    def title(self) -> str:
        """Tells it from every other dictionary, in a report."""
        return f"{self.key[:12]}, learned from {self.images:,} images with seed {self.seed}"

    def save(self, path: StrPath, *, make_folder: bool = False) -> None:
        """Write a `.symdict` file, whole or not at all."""
        with replacing(path, make_folder=make_folder) as draft:
            draft.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        header = {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.name != "arrays"}
        text = json.dumps({"format": FORMAT_VERSION, "contents": sorted(self.arrays), **header})
        contents = {_HEADER: np.frombuffer(text.encode(), np.uint8), **self.arrays}
        stream = io.BytesIO()
        np.savez(stream, allow_pickle=False, **contents)
        return stream.getvalue()


def load_dictionary(path: StrPath) -> Dictionary:
    """Read a dictionary that `Dictionary.save`, the command or the window has written.

    Args:
        path: A `.symdict` file, from this or any earlier release.

    Raises:
        SymbrowserError: If the file is missing, damaged or from a newer release. The message names it.
    """
    try:
        with Path(path).open("rb") as file:
            return read_dictionary(file, str(path))
    except OSError as error:
        raise SymbrowserError(f"Cannot read {path}: {error.strerror}. Check the name.") from error


def read_dictionary(stream: IO[bytes], name: str) -> Dictionary:
    try:
        with zipfile.ZipFile(stream) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ValueError("too large")
            arrays = {part.removesuffix(".npy"): _read_array(archive, part) for part in archive.namelist()}
        header = json.loads(arrays.pop(_HEADER).tobytes())
        if header.pop("format") > FORMAT_VERSION:
            raise SymbrowserError(f"{name} is from a newer symbrowser. Upgrade to open it.")
        if sorted(arrays) != header.pop("contents"):
            raise ValueError("an array is missing")
        return Dictionary(arrays=arrays, **header)
    except _DAMAGE as error:
        raise SymbrowserError(f"{name} is damaged or is not a dictionary. Train a new one.") from error


_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, KeyError, TypeError, RuntimeError)


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    # Reading the member whole checks its CRC before NumPy trusts the shape in it.
    return np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)
