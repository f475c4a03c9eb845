"""The cache's folders, keys and size.

Files are named by what they depend on and never changed in place, so programs share them without locks.
"""

import functools
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from symbrowser.collection.model import Collection
from symbrowser.core.digests import key_of
from symbrowser.core.files import DRAFTS, cache_folder
from symbrowser.core.resources import resource
from symbrowser.core.version import VERSION

DEFAULT_LIMIT_GB = 10.0
_ABANDONED_AFTER_SECONDS = 3600
_PACKAGES_THAT_COMPUTE = (
    "core",
    "collection",
    "features",
    "learning",
    "matching",
    "synthesis",
    "methods",
    "indexing",
    "search",
)
_RESOURCES_THAT_COMPUTE = ("handwriting", "models")


def folder_for(collection: Collection) -> Path:
    """Return the folder for all that this version of the program computes from a collection."""
    return _root() / key_of(str(collection.path), collection.cut, program_key())


def cache_limit() -> int:
    return int(float(os.environ.get("SYMBROWSER_CACHE_GB") or DEFAULT_LIMIT_GB) * 1e9)


def cache_usage() -> str:
    return f"{_size(_root()) / 1e6:,.1f} MB used of {cache_limit() / 1e6:,.0f} MB"


def clear_cache() -> None:
    """Delete all that can be computed again. Projects are elsewhere, and open indexes keep working."""
    shutil.rmtree(_root(), ignore_errors=True)


def trim_cache(in_use: Path) -> None:
    """Mark a folder as just used, and delete the least recently used others while over the limit."""
    # Another program may be deleting the same files; the next trim finishes the job.
    with suppress(OSError):
        os.utime(in_use)
        for draft in in_use.rglob(DRAFTS):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                draft.unlink()
        room = cache_limit() - _size(in_use)
        others = [folder for folder in _root().iterdir() if folder != in_use]
        for folder in sorted(others, key=os.path.getmtime, reverse=True):
            room -= _size(folder)
            if room < 0:
                shutil.rmtree(folder)


def discard(path: Path) -> None:
    # Windows refuses to delete a file that is mapped; a later run does.
    with suppress(OSError):
        path.unlink()


def _root() -> Path:
    # Only this subfolder is ever deleted, wherever the user points the cache.
    return cache_folder() / "symbrowser-indexes"


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):
            total += path.stat().st_size if path.is_file() else 0
    return total


@functools.cache
def program_key() -> str:
    """Two checkouts can share a version number, so the code and its models are part of the key."""
    package = Path(__file__).parents[1]
    sources = sorted(path for name in _PACKAGES_THAT_COMPUTE for path in (package / name).rglob("*.py"))
    sources += sorted(path for name in _RESOURCES_THAT_COMPUTE for path in resource(name).rglob("*.*"))
    return key_of(VERSION, *(path.read_bytes() for path in sources))
