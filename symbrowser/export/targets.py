"""Checks where an export is to go, before the work that it holds is done."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from symbrowser.collection.contents import DOCUMENT_SUFFIXES, documents_beside
from symbrowser.collection.decoding.frames import IMAGE_SUFFIXES
from symbrowser.collection.listing import File, list_folder
from symbrowser.collection.own_exports import is_own_export
from symbrowser.core.errors import SymbrowserError, UsageError
from symbrowser.core.files import draft_beside, ending_of, write_error

_READ_FROM_FOLDERS = IMAGE_SUFFIXES | DOCUMENT_SUFFIXES | {".zip"}


def check_target(path: Path, suffixes: Iterable[str] | None, inputs: Iterable[Path | None] = ()) -> None:
    """Refuse a name of another format, a place that cannot be written to, and any of the inputs.

    An input that is a folder stands for the files that a collection reads from it.
    """
    if suffixes is not None and not ending_of(path, suffixes):
        raise UsageError(f"Cannot export to {path.name}: end its name with {', '.join(suffixes)}.")
    if not path.absolute().parent.is_dir():
        raise UsageError(f"Cannot export to {path}: there is no folder {path.parent}. Create it first.")
    if path.is_dir():
        raise UsageError(f"Cannot export to {path}: it is a folder. Choose another name.")
    if path.exists() and any(_is_read(path, source) for source in inputs if source):
        raise SymbrowserError(
            f"Cannot export to {path}: it is an input, which would be lost. Choose another name."
        )
    try:
        draft = draft_beside(path)
        draft.touch()
        draft.unlink()
    except OSError as error:
        raise write_error(path, error) from error


def inputs_of(collection: Path) -> list[Path]:
    """Return a collection's path and, if it is one file, the tables beside it that may describe it."""
    return [collection, *(Path(file.path) for file in documents_beside(collection) if collection.is_file())]


def _is_read(path: Path, source: Path) -> bool:
    """Files are compared by what they are, since links and letter case give one file many names."""
    target = path.stat()
    if not source.is_dir():
        return any(os.path.samestat(target, status) for status in _statuses([str(source)]))
    if is_own_export(File.at(path)):
        return False
    files = (file.path for file in list_folder(source, []) if file.suffix in _READ_FROM_FOLDERS)
    return any(os.path.samestat(target, status) for status in _statuses(files))


def _statuses(paths: Iterable[str]) -> Iterator[os.stat_result]:
    for path in paths:
        with suppress(OSError):
            yield Path(path).stat()
