"""Finds the image that a file of labels or boxes means, however it spells the path."""

import posixpath
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from symbrowser.collection.decoding.frames import VECTOR_SUFFIXES
from symbrowser.collection.documents import DocumentError, shortened
from symbrowser.collection.listing import File, without_suffix

SPLITS = frozenset({"train", "training", "test", "testing", "validation", "valid", "val"})


class ImageFinder:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = dict.fromkeys(names)

    def find(self, reference: str, origin: File) -> str | None:
        """Return the item's name, or None if there is none. Raises DocumentError if it could be several."""
        for path in (f"{origin.folder}/{reference}", reference):
            if path in self._names:
                return path
        reference = reference.replace("\\", "/")
        for path in (posixpath.normpath(posixpath.join(origin.folder, reference)), reference):
            if path in self._names:
                return path
        *folders, last = _key(posixpath.normpath(reference)).split("/")
        by_name, by_stem = self._by_last_part
        candidates = by_name.get(last) or by_stem.get(last) or by_stem.get(_stem(last), [])
        if split := _splits(origin.folder):  # `train/1.txt` never describes `test/1.png`
            candidates = [name for name in candidates if _splits(name) in (split, set())]
        # `cat/1.png` may have been moved as a whole, but it is never `dog/1.png`.
        best = _best(candidates, [_agreement(folders, name) for name in candidates])
        if len(best) > 1:
            best = _best(best, [_nearness(origin.folder, name) for name in best])
        if len({_stem(name) for name in best}) > 1:
            cause = f"{reference} could be {best[0]} or {best[1]}"
            raise DocumentError(origin, cause, "Give the path from the collection's folder")
        # Of one drawing saved in two formats, boxes belong to the bitmap.
        return min(best, key=lambda name: name.lower().endswith(VECTOR_SUFFIXES), default=None)

    def beside(self, origin: File) -> str | None:
        """Return the image that has the same name as a file, but for the extension."""
        return self.find(without_suffix(posixpath.basename(origin.name)), origin)

    @cached_property
    def _by_last_part(self) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        by_name, by_stem = defaultdict(list), defaultdict(list)
        for name in self._names:
            last = _key(posixpath.basename(name))
            by_name[last].append(name)
            by_stem[_stem(last)].append(name)
        return by_name, by_stem


def some_of(names: Sequence[str]) -> str:
    """Name the first of many, for a note."""
    return shortened(names[0]) + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _splits(path: str) -> set[str]:
    return set(path.lower().split("/")) & SPLITS


def _stem(name: str) -> str:
    """Drop the extension but keep a page number."""
    file, mark, page = name.rpartition("#")
    return without_suffix(file) + mark + page if file and page.isdecimal() else without_suffix(name)


def _agreement(folders: list[str], name: str) -> int:
    """Count the innermost folders that a reference and a name share; -1 if the very first differ."""
    own = _key(name).split("/")[:-1]
    shared = len(posixpath.commonprefix([folders[::-1], own[::-1]]))
    return -1 if folders and own and not shared else shared


def _nearness(folder: str, name: str) -> int:
    """Count the folders that two paths share, as `train/labels` and `train/images/1.png` do."""
    own = name.split("/")[:-1]
    return len(set(own) & set(folder.split("/"))) + (own == folder.split("/") or not (own or folder))


def _best(names: list[str], scores: list[int]) -> list[str]:
    top = max([0, *scores])
    return [name for name, score in zip(names, scores, strict=True) if score == top]
