"""Where the program keeps its files, and how it writes them."""

import csv
import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TextIO

import platformdirs

from symbrowser.core.errors import SymbrowserError

StrPath = str | os.PathLike[str]

PROJECT_SUFFIX = ".symproject"
LEGEND_SUFFIX = ".symlegend"
DICTIONARY_SUFFIX = ".symdict"

DRAFTS = ".*.draft*"
"""The pattern of the temporary files that a killed program may leave."""

EXPORT_MARK = "Exported by symbrowser"
"""In every export's metadata, so that none is taken for one of a collection's pages."""
OWN_EXPORT = "it is one of symbrowser's own exports"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def cache_folder() -> Path:
    """For what can be computed again."""
    return Path(os.environ.get("SYMBROWSER_CACHE") or platformdirs.user_cache_dir("symbrowser", False))


def data_folder() -> Path:
    """For what the user made: projects, and the window's layout."""
    return Path(os.environ.get("SYMBROWSER_DATA") or platformdirs.user_data_dir("symbrowser", False))


@contextmanager
def replacing(path: StrPath, *, make_folder: bool = False) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` only once it is written whole."""
    path = Path(path)
    draft = draft_beside(path)
    try:
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise write_error(path, error) from error


def ending_of(path: Path, endings: Iterable[str]) -> str | None:
    """Return the longest of the endings, such as '.zip' and '.page.zip', that a file's name has."""
    return max((it for it in endings if path.name.lower().endswith(it)), key=len, default=None)


def draft_beside(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(6)}.draft{path.suffix}")


def write_error(path: Path, error: OSError) -> SymbrowserError:
    reason = error.strerror or error
    return SymbrowserError(f"Cannot write {path}: {reason}. Free some space or choose another place.")


def write_csv(stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table in which text that a spreadsheet would run as a formula gets a leading apostrophe."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell for cell in row]
        for row in chain([header], rows)
    )


def save_csv(path: StrPath, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    # Spreadsheets on Windows need the byte-order mark to see UTF-8.
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        write_csv(file, header, rows)
