"""Carries a collection's review over from `verdicts.sqlite`, format 1. That file is only ever read.

It held every collection's review together, keyed by digests of the pixels that release 0.1.0 decoded.
"""

import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np

from symbrowser.collection.crops import Crop
from symbrowser.collection.decoding.frames import Frame, frame_at
from symbrowser.collection.model import Collection
from symbrowser.core.errors import ImageError, SymbrowserError
from symbrowser.core.files import data_folder
from symbrowser.core.geometry import Box
from symbrowser.core.parallel import parallel_map
from symbrowser.core.progress import Progress
from symbrowser.indexing.cache.array_file import copy_arrays, write_arrays
from symbrowser.indexing.cache.folders import folder_for
from symbrowser.indexing.manifest import Manifest
from symbrowser.indexing.page_store import from_png
from symbrowser.project.migrations.decoder_1 import released_key, released_pixels
from symbrowser.search.building import guess_page_kind
from symbrowser.search.legends import page_positions
from symbrowser.search.model import Example, Region, Search

_TABLES = ("verdicts", "names", "page_searches", "searched_pages", "page_verdicts")
_Rows = dict[str, list[tuple[Any, ...]]]


def released_review(
    collection: Collection, manifest: Manifest, progress: Progress
) -> tuple[list[Search], dict[Region, str]]:
    """Return the searches and the names that the release showed for a collection."""
    tables = _read(data_folder() / "verdicts.sqlite")
    if not any(tables.values()):
        return [], {}
    positions = defaultdict(list)
    keys = _keys_of(collection, manifest, progress)
    for position, key in enumerate(keys):
        positions[key].append(position)

    def regions(key: int, box: Box | None = None) -> list[Region]:
        return [Region(int(manifest.page_ids[position]), box) for position in positions.get(key, ())]

    names = {region: str(name) for image, name in tables["names"] for region in regions(image)}
    verdicts: dict[int, dict[Region, bool]] = defaultdict(dict)
    for query, image, accepted in tables["verdicts"]:
        verdicts[query] |= dict.fromkeys(regions(image), bool(accepted))
    words = {*filter(None, manifest.labels), *names.values()}
    typed = {released_key(spelling): spelling for word in words for spelling in (word, word.lower())}
    searches = [
        _cutout_search(query, judged, positions.get(query), typed.get(query), manifest)
        for query, judged in verdicts.items()
        if judged
    ]

    searched, on_pages = defaultdict(set), defaultdict(dict)  # type: ignore[var-annotated]
    for search, page in tables["searched_pages"]:
        searched[search].add(page)
    for search, page, *box, accepted in tables["page_verdicts"]:
        on_pages[search] |= dict.fromkeys(regions(page, Box(*box)), bool(accepted))
    pages = {keys[position] for position in page_positions(manifest.items)}
    for search, name, text, png, threshold, page, *box in tables["page_searches"]:
        source = next(iter(regions(page, Box(*box))), None)
        # The release also listed a search with any job that shared one sheet with its own.
        shared = len(searched[search] & pages)
        if on_pages[search] or source or 2 * shared > min(len(searched[search]), len(pages)):
            examples = (Example(from_png(np.frombuffer(png, np.uint8)), "", source, 0),) if png else ()
            is_word = threshold is not None and (text or guess_page_kind(collection) == "words")
            scale = (
                "dense-word" if is_word else ""
            )  # the release's default, whose scores are not the reader's
            searches.append(
                Search(
                    examples,
                    text,
                    name,
                    threshold=threshold,
                    threshold_method=scale,
                    verdicts=on_pages[search],
                    id=search,
                )
            )
    return searches, names


def released_keys(search: Search, file: Path | None) -> set[int]:
    """Return the numbers under which the release may have kept the verdicts on a new search's query."""
    keys = {released_key(search.text or search.examples[0].image)}
    if file:
        with suppress(ImageError):
            keys.add(released_key(released_pixels(frame_at(file))))
    return keys


def _cutout_search(
    query: int,
    verdicts: dict[Region, bool],
    positions: Sequence[int] | None,
    text: str | None,
    manifest: Manifest,
) -> Search:
    """The query itself was not stored. Unless it is an item or a label, it is awaited until asked again."""
    if text:
        return Search(text=text, verdicts=verdicts, id=query)
    accepted = (manifest.positions_of(region.page_id)[0] for region, verdict in verdicts.items() if verdict)
    position = positions[0] if positions else next(accepted, None)
    examples = []
    if position is not None:
        item = manifest.items[position]
        title = item.name if positions else f"An earlier query, like {item.name}"
        examples.append(Example(item.load(), title, Region(int(manifest.page_ids[position])), 0))
    return Search(tuple(examples), verdicts=verdicts, released_key=None if positions else query, id=query)


def _read(path: Path) -> _Rows:
    """Read a copy, since SQLite would write to the file to finish a transaction that was cut short."""
    if not path.is_file():
        return {}
    try:
        with tempfile.TemporaryDirectory() as scratch:
            for part in path.parent.glob(f"{path.name}*"):
                shutil.copyfile(part, Path(scratch, part.name))
            with closing(sqlite3.connect(Path(scratch, path.name))) as connection:
                if connection.execute("PRAGMA user_version").fetchone()[0] > 1:
                    raise sqlite3.DatabaseError("it is in an unknown format")
                present = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
                return {
                    it: connection.execute(f"SELECT * FROM {it}").fetchall() if it in present else []
                    for it in _TABLES
                }
    except (sqlite3.DatabaseError, OSError) as error:
        raise SymbrowserError(f"Earlier verdicts could not be read from {path}: {error}.") from error


def _keys_of(collection: Collection, manifest: Manifest, progress: Progress) -> list[int]:
    """Return each item's released key. Commands that save nothing need them each time, so they are cached."""
    path, page_ids = folder_for(collection) / "released-keys", manifest.page_ids.tolist()
    stored = copy_arrays(path)
    known = dict(stored["pairs"].tolist()) if stored else {}
    wanted: dict[Frame, list[tuple[int, Box | None]]] = defaultdict(list)
    for page_id, item in zip(page_ids, manifest.items, strict=True):
        if page_id not in known and isinstance(item.source, Crop):
            wanted[item.source.sheet.page].append((page_id, item.source.box))
        elif page_id not in known and isinstance(item.source, Frame):
            wanted[item.source].append((page_id, None))
    for done, pairs in enumerate(parallel_map(lambda task: list(_keys_in(*task)), wanted.items()), 1):
        known |= pairs
        progress("Looking for earlier verdicts", done, len(wanted))
    if wanted:
        write_arrays(path, {"pairs": np.array(list(known.items()))})
    return [known[page_id] for page_id in page_ids]


def _keys_in(frame: Frame, parts: Sequence[tuple[int, Box | None]]) -> Iterator[tuple[int, int]]:
    try:
        pixels = released_pixels(frame)
    except ImageError:
        pixels = np.empty((0, 0), np.uint8)
    return ((page_id, released_key(box.crop(pixels) if box else pixels)) for page_id, box in parts)
