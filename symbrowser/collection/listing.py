"""The files of a folder or a zip, seen alike."""

import io
import os
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO

from symbrowser.collection.limits import MAX_UNZIPPED_BYTES
from symbrowser.collection.model import Skipped
from symbrowser.core.errors import ImageError

_CLUTTER = frozenset({"thumbs.db", "desktop.ini", "__macosx", "@eadir"})
_FOLDER_END = "\1"
_DIGITS = re.compile(r"[0-9]+")


@dataclass(frozen=True, slots=True)
class File:
    name: str
    """The path within the collection, with `/`."""
    path: str
    """Where it, or the zip that holds it, is on disk."""
    member: str | None = None
    """Its name in that zip."""

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(path.name, str(path))

    @property
    def suffix(self) -> str:
        """The extension in lower case, with its dot."""
        return self.name[len(without_suffix(self.name)) :].lower()

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def stamp(self) -> str:
        return _stamp(self.path)

    def open(self) -> IO[bytes]:
        if self.member is None:
            return open(self.path, "rb")  # noqa: PTH123 - making a Path costs as much as a small read
        archive = _archive(self.path, self.stamp)
        size = archive.getinfo(self.member).file_size
        if size > MAX_UNZIPPED_BYTES:
            raise ImageError(f"it unzips to more than {MAX_UNZIPPED_BYTES // 10**9} GB; unzip it first")
        with archive.open(self.member) as stream:
            # Decoders seek, which a compressed stream can only do by starting again.
            return io.BytesIO(stream.read(size))

    def size(self) -> int:
        if self.member is None:
            return Path(self.path).stat().st_size
        return _archive(self.path, self.stamp).getinfo(self.member).file_size


def without_suffix(name: str) -> str:
    head, dot, tail = name.rpartition(".")
    return head if dot and "/" not in tail else name


def natural_key(name: str) -> str:
    """Order names as people do: 2r, 2v, 10r, whatever the case, and folder by folder."""
    # One string, not a tuple: sorting holds the interpreter, and compares strings several times faster.
    return f"{_DIGITS.sub(_padded, name.casefold().replace('/', _FOLDER_END))}\0{name}"


def _padded(digits: re.Match[str]) -> str:
    return digits[0].zfill(20)


def list_folder(root: Path, skipped: list[Skipped], *, depth: int | None = None) -> Iterator[File]:
    """Yield the files under a folder, following links but never in a circle; add what cannot be read."""
    pending: list[tuple[str, str, tuple[str, ...]]] = [(str(root), "", (os.path.realpath(root),))]
    while pending:
        folder, prefix, (*above, real) = pending.pop()
        if real in above or (depth is not None and len(above) > depth):
            continue
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if _is_clutter(entry.name):
                        continue
                    name = prefix + entry.name
                    if os.path.isfile(entry) if entry.is_symlink() else entry.is_file():  # noqa: PTH113
                        yield File(name, entry.path)
                    elif Path(entry).is_dir():
                        # Resolving a path is slow, and only a link can lead somewhere else.
                        target = os.path.realpath(entry) if entry.is_symlink() else real + os.sep + entry.name
                        pending.append((entry.path, name + "/", (*above, real, target)))
                    else:
                        skipped.append(Skipped(name, "it is a broken link or not an ordinary file"))
        except OSError as error:
            skipped.append(Skipped(prefix or root.name, reason_for(error)))


def list_zip(path: str, prefix: str = "") -> list[File]:
    """Return the files in a zip, which is never unpacked to disk."""
    try:
        members = _archive(path, _stamp(path)).namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise ImageError("it is a damaged zip") from error
    except OSError as error:
        raise ImageError(reason_for(error)) from error
    files = {}
    for member in members:
        # Some Windows tools write backslashes.
        parts = [part for part in member.replace("\\", "/").split("/") if part not in ("", ".", "..")]
        if parts and not member.endswith(("/", "\\")) and not any(map(_is_clutter, parts)):
            name = prefix + "/".join(parts)
            files[name] = File(name, path, member)
    return list(files.values())


def reason_for(error: Exception) -> str:
    """Say why a file could not be read, as a phrase to follow its name."""
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be read ({error.strerror.lower()})"
    if "encrypted" in str(error) or "password" in str(error):
        return "it is protected by a password"
    detail = " ".join(str(error).split())[:100].rstrip(".") or type(error).__name__
    return f"it is damaged or of an unsupported kind ({detail})"


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def _stamp(path: str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116 - called for every item on each opening
    except OSError:
        return "missing"
    # The time of change also moves when a file is replaced by a copy that keeps its date.
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@lru_cache(maxsize=8)
def _archive(path: str, stamp: str) -> zipfile.ZipFile:
    """Read a zip's directory once, rather than once for each image."""
    return zipfile.ZipFile(path)
