"""Searches, remarks and settings as rows, and back."""

import json
import math
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from symbrowser.collection.limits import MAX_PIXELS
from symbrowser.core.errors import UsageError
from symbrowser.core.geometry import Box
from symbrowser.core.method import Pose, Sizes
from symbrowser.indexing.page_store import from_png
from symbrowser.project.schema import SCHEMA, Change, Key, Row, Tables
from symbrowser.search.model import Example, Region, Remark, Search, new_id

DRAFT = 0
"""The id under which the query on screen is kept while it is no saved search."""

_REGION_COLUMNS = tuple(SCHEMA["regions"].key)
EDITABLE: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(("name", "note", "threshold_method"), (str, "text")),
    "pose": (Pose, "a Pose"),
    "sizes": (Sizes, "a Sizes"),
    "threshold": (Real | None, "a number or None"),
    "examples": (tuple | list, "a tuple of examples"),
}
_PLAIN_FIELDS = ("text", "name", "note", "threshold", "threshold_method", "legend_file", "released_key")


class Bookmark(NamedTuple):
    """Where the user stopped."""

    search: Search | None = None
    page_id: int | None = None
    hit: Region | None = None


def setting(tables: Tables, name: str, default: Any = None) -> Any:
    row = tables["settings"].get((name,))
    return json.loads(row["value"]) if row else default


def settings_changes(tables: Tables, **values: object) -> list[Change]:
    """Return the changes that give settings these values; None removes one."""
    rows = {(name,): None if it is None else {"value": json.dumps(it)} for name, it in values.items()}
    return [Change("settings", key, row) for key, row in rows.items() if tables["settings"].get(key) != row]


def region_key(region: Region) -> Key:
    return int(region.page_id), *map(int, region.box or (0, 0, 0, 0))


def region_at(key: Key) -> Region:
    return Region(key[0], Box(*key[1:]) if key[3] else None)


def check_fields(fields: Mapping[str, Any]) -> None:
    for name, value in fields.items():
        if name not in EDITABLE:
            raise UsageError(f"A search has no '{name}' to set: choose from {', '.join(sorted(EDITABLE))}.")
        kind, wording = EDITABLE[name]
        if not isinstance(value, kind) or (isinstance(value, Real) and not math.isfinite(value)):
            raise UsageError(f"A search's {name} must be {wording}, not {value!r}.")


def search_columns(search: Search, fields: Iterable[str]) -> dict[str, Any]:
    """Return the columns that hold some of a search's fields."""
    columns: dict[str, Any] = {}
    for name in fields:
        if name == "pose":
            columns |= {switch: int(on) for switch, on in asdict(search.pose).items()}
        elif name == "sizes":
            columns |= {end: float(size) for end, size in asdict(search.sizes).items()}
        elif name == "threshold":
            columns[name] = None if search.threshold is None else float(search.threshold)
        elif name in _PLAIN_FIELDS:
            columns[name] = getattr(search, name)
    return columns


def search_rows(search: Search) -> list[Change]:
    """Defaults are left out, so that two programs that make one search at once undo none of its settings."""
    blank = Search()
    chosen = [
        name for name in (*_PLAIN_FIELDS, "pose", "sizes") if getattr(search, name) != getattr(blank, name)
    ]
    return [
        Change("searches", (search.id,), search_columns(search, ["text", *chosen])),
        *(example_row(search, example) for example in search.examples),
        *verdict_rows(search, search.verdicts),
    ]


def example_row(search: Search, example: Example) -> Change:
    source = region_key(example.source) if example.source else (None,) * len(_REGION_COLUMNS)
    row = {"title": example.title, "png": example.png, **dict(zip(_REGION_COLUMNS, source, strict=True))}
    return Change("examples", (search.id, example.id), row)


def verdict_rows(search: Search, verdicts: Mapping[Region, bool | None]) -> Iterator[Change]:
    for region, accepted in verdicts.items():
        row = None if accepted is None else {"accepted": int(accepted)}
        yield Change("verdicts", (search.id, *region_key(region)), row)


def removal(tables: Tables, search_id: int) -> list[Change]:
    own = ((table, key) for table in ("searches", "examples", "verdicts") for key in tables[table])
    return [Change(table, key) for table, key in own if key[0] == search_id]


def searches_in(tables: Tables, fonts: tuple[Path, ...] = ()) -> dict[int, Search]:
    examples: dict[int, list[Example]] = defaultdict(list)
    for (search_id, example_id), row in sorted(tables["examples"].items()):
        examples[search_id].append(_example(example_id, row.get("title", ""), row["png"], source_of(row)))
    verdicts: dict[int, dict[Region, bool]] = defaultdict(dict)
    for key, row in tables["verdicts"].items():
        verdicts[key[0]][region_at(key[1:])] = bool(row["accepted"])
    return {
        search_id: Search(
            examples=tuple(examples[search_id]),
            pose=Pose(bool(row.get("rotation", True)), bool(row.get("mirror", True))),
            sizes=Sizes(**{end: row[end] for end in ("smallest", "largest") if end in row}),
            verdicts=verdicts[search_id],
            fonts=fonts,
            id=search_id,
            **{name: row[name] for name in _PLAIN_FIELDS if name in row},
        )
        for (search_id,), row in tables["searches"].items()
        if "text" in row  # else it is what one program changed just after another had deleted it
    }


def bookmark_in(tables: Tables, searches: Mapping[int, Search]) -> Bookmark:
    stopped = setting(tables, "stopped", {})
    page, hit = stopped.get("page"), stopped.get("hit")
    # The search keeps its own id here, since it may have been saved after it was written as the draft.
    search = searches.get(stopped.get("search")) or searches.get(DRAFT)
    if search and search.id == DRAFT:  # two windows that go on from it must not share one search
        search = replace(search, id=new_id())
    return Bookmark(search, page and int(page), hit and region_at(tuple(map(int, hit))))


def bookmark_changes(tables: Tables, bookmark: Bookmark, is_draft: bool) -> list[Change]:
    search = bookmark.search
    stopped = {
        "search": search and search.id,
        "page": bookmark.page_id,
        "hit": bookmark.hit and region_key(bookmark.hit),
    }
    draft = search_rows(replace(search, id=DRAFT)) if search and is_draft else []
    return [*removal(tables, DRAFT), *draft, *settings_changes(tables, stopped=stopped)]


def remarks_in(tables: Tables) -> dict[Region, Remark]:
    return {region_at(key): Remark(**row) for key, row in tables["regions"].items() if row}


def source_of(example: Row) -> Region | None:
    return region_at(tuple(example[column] for column in _REGION_COLUMNS)) if "page" in example else None


@lru_cache(maxsize=1024)  # searches are put together again after every change
def _example(example_id: int, title: str, png: bytes, source: Region | None) -> Example:
    width, height = struct.unpack_from(">II", png, 16)
    if not png.startswith(b"\x89PNG") or width * height > MAX_PIXELS:
        raise ValueError("not an example")
    image = from_png(np.frombuffer(png, np.uint8))
    if image.ndim != 2:
        raise ValueError("a damaged example")
    example = Example(image, title, source, example_id)
    vars(example)["png"] = png
    return example
