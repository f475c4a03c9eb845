"""A trained dictionary, and its file: a NumPy .npz archive with a JSON header."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass, field, fields
from functools import cached_property

import numpy as np

from symbrowser.core.arrays import Arrays
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.files import StrPath, replacing
from symbrowser.core.parameters import Value
from symbrowser.retrieval.cache import key_of

FORMAT_VERSION = 1
SUFFIX = ".symdict"
MAX_BYTES = 1 << 30
_HEADER = "symbrowser-dictionary"


@dataclass(frozen=True, eq=False)
class Dictionary:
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

    def save(self, path: StrPath, *, make_folder: bool = False) -> None:
        header = {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.name != "arrays"}
        text = json.dumps({"format": FORMAT_VERSION, "contents": sorted(self.arrays), **header})
        contents = {_HEADER: np.frombuffer(text.encode(), np.uint8), **self.arrays}
        with replacing(path, make_folder=make_folder) as draft, draft.open("wb") as file:
            np.savez(file, allow_pickle=False, **contents)


def load_dictionary(path: StrPath) -> Dictionary:
    """Read a saved dictionary; a damaged one, or one from a newer program, is refused by name."""
    try:
        file = open(path, "rb")  # noqa: PTH123, SIM115 - opened apart, to tell missing from damaged
    except OSError as error:
        raise SymbrowserError(f"Cannot read {path}: {error.strerror}. Check the name.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ValueError("too large")
            arrays = {name.removesuffix(".npy"): _read_array(archive, name) for name in archive.namelist()}
        header = json.loads(arrays.pop(_HEADER).tobytes())
        if header.pop("format") > FORMAT_VERSION:
            raise SymbrowserError(f"{path} is from a newer symbrowser. Upgrade to open it.")
        if sorted(arrays) != header.pop("contents"):
            raise ValueError("an array is missing")
        return Dictionary(arrays=arrays, **header)
    except _DAMAGE as error:
        raise SymbrowserError(f"{path} is damaged or is not a dictionary. Train a new one.") from error


_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, KeyError, TypeError, RuntimeError)


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    # Reading the member whole checks its CRC before NumPy trusts the shape in it.
    return np.lib.format.read_array(io.BytesIO(archive.read(name)), allow_pickle=False)
