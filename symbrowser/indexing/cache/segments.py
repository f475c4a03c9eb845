"""Codes on disk, in segments that each hold some images' digests and codes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from symbrowser.core.arrays import Array, Codes, Ragged, offsets_of
from symbrowser.core.digests import key_of
from symbrowser.core.parallel import spans
from symbrowser.core.progress import Progress
from symbrowser.indexing.cache.array_file import read_arrays, write_arrays
from symbrowser.indexing.cache.folders import discard

_SUFFIX = ".codes"
_DIGESTS = ".digests"
_OFFSETS = ".offsets"
_ITEMS_A_COPY = 1024


@dataclass(frozen=True)
class Segment:
    path: Path
    digests: Array
    codes: Codes


def read_segments(folder: Path) -> list[Segment]:
    """Return the sound segments, and delete the damaged."""
    segments = []
    for path in folder.glob(f"[!.]*{_SUFFIX}"):
        if arrays := read_arrays(path):
            segments.append(_assemble(path, arrays))
        else:
            discard(path)
    return segments


def write_segment(folder: Path, digests: Array, codes: Codes) -> Segment:
    arrays: dict[str, Array | Iterator[Array]] = {}
    for name, column in codes.items():
        if isinstance(column, Ragged):
            arrays |= {name: column.values, name + _OFFSETS: column.offsets}
        else:
            arrays[name] = column
    return _write(folder, digests, arrays)


def merge_segments(segments: Sequence[Segment], digests: Array, progress: Progress) -> Codes:
    """Return the codes of the sorted `digests` as one segment, which replaces all the others."""
    merged = next((segment for segment in segments if np.array_equal(segment.digests, digests)), None)
    merged = merged or _write(segments[0].path.parent, digests, _gathered(segments, digests, progress))
    for segment in segments:
        if segment.path != merged.path:
            discard(segment.path)
    return merged.codes


def _gathered(
    segments: Sequence[Segment], digests: Array, progress: Progress
) -> dict[str, Array | Iterator[Array]]:
    """Stream each column in the order of `digests`, since the whole may not fit in memory."""
    stored = np.concatenate([segment.digests for segment in segments])
    order = np.argsort(stored)
    found = order[np.searchsorted(stored, digests, sorter=order)]
    starts = offsets_of([len(segment.digests) for segment in segments])
    owners = np.searchsorted(starts, found, side="right") - 1
    places = found - starts[owners]

    def pieces(columns: list[Array | Ragged]) -> Iterator[Array]:
        join = np.concatenate if isinstance(columns[0], Ragged) else np.array
        for span in spans(len(digests), _ITEMS_A_COPY):
            progress("Storing codes", span.start, len(digests))
            yield join([columns[owner][at] for owner, at in zip(owners[span], places[span], strict=True)])

    arrays: dict[str, Array | Iterator[Array]] = {}
    for name in segments[0].codes:
        columns = [segment.codes[name] for segment in segments]
        arrays[name] = pieces(columns)
        if isinstance(columns[0], Ragged):
            arrays[name + _OFFSETS] = offsets_of(np.concatenate([part.lengths for part in columns])[found])
    return arrays


def _write(folder: Path, digests: Array, arrays: dict[str, Array | Iterator[Array]]) -> Segment:
    path = folder / (key_of(digests.tobytes()) + _SUFFIX)
    return _assemble(path, write_arrays(path, {_DIGESTS: digests, **arrays}))


def _assemble(path: Path, arrays: dict[str, Array]) -> Segment:
    digests = arrays.pop(_DIGESTS)
    codes = {
        name: Ragged(values, arrays[name + _OFFSETS]) if name + _OFFSETS in arrays else values
        for name, values in arrays.items()
        if not name.endswith(_OFFSETS)
    }
    return Segment(path, digests, codes)
