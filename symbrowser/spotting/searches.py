"""A search with all that the user has decided about it, and how that is saved.

Pages go by the digest of their pixels, so everything is still there when a folder is moved or renamed.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from symbrowser.core.geometry import Box
from symbrowser.core.method import Pose
from symbrowser.retrieval.database import transaction
from symbrowser.retrieval.query import Query
from symbrowser.retrieval.survey import digest_of, digest_of_bytes
from symbrowser.spotting.store import from_png, to_png

_SCHEMA = """
CREATE TABLE IF NOT EXISTS page_searches (
    search INTEGER PRIMARY KEY, name TEXT NOT NULL, text TEXT NOT NULL, example BLOB,
    threshold REAL, page INTEGER, x INTEGER, y INTEGER, width INTEGER, height INTEGER
);
CREATE TABLE IF NOT EXISTS searched_pages (search INTEGER, page INTEGER, PRIMARY KEY (search, page));
CREATE TABLE IF NOT EXISTS page_verdicts (
    search INTEGER, page INTEGER, x INTEGER, y INTEGER, width INTEGER, height INTEGER,
    accepted INTEGER NOT NULL, PRIMARY KEY (search, page, x, y, width, height)
);
"""


class Place(NamedTuple):
    page: int
    """The page's digest."""
    box: Box


@dataclass(frozen=True, eq=False)
class Search:
    query: Query
    name: str = ""
    """A search with a name is an entry of the legend."""
    source: Place | None = None
    """Where the example was boxed, if on a page."""
    threshold: float | None = None
    """None leaves it to the program."""
    verdicts: Mapping[Place, bool] = field(default_factory=dict)
    """An accepted place where nothing was found is a hit added by hand."""

    @cached_property
    def key(self) -> int:
        return digest_of_bytes(ascii((self.query.text, *map(digest_of, self.query.examples))).encode())

    @property
    def finding(self) -> object:
        """Equal for searches that find the same places."""
        return self.key, self.query.pose

    def posed(self, pose: Pose) -> "Search":
        return replace(self, query=replace(self.query, pose=pose))

    def judged(self, verdicts: Mapping[Place, bool | None]) -> "Search":
        """Return a copy with more verdicts; None withdraws one."""
        merged = {**self.verdicts, **verdicts}
        return replace(self, verdicts={place: value for place, value in merged.items() if value is not None})


def save_search(search: Search, pages: Iterable[int]) -> None:
    """Store a search as it now is, to be listed with any collection that has one of these pages."""
    query, key = search.query, search.key
    example = to_png(query.examples[0]).tobytes() if query.examples else None
    source = (search.source.page, *search.source.box) if search.source else (None,) * 5
    with transaction(_SCHEMA) as database:
        row = (key, search.name, query.text, example, search.threshold, *source)
        database.execute("REPLACE INTO page_searches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        database.executemany(
            "REPLACE INTO searched_pages VALUES (?, ?)", ((key, int(page)) for page in pages)
        )
        database.execute("DELETE FROM page_verdicts WHERE search = ?", (key,))
        rows = ((key, page, *box, accepted) for (page, box), accepted in search.verdicts.items())
        database.executemany("INSERT INTO page_verdicts VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def forget_search(search: Search, pages: Iterable[int]) -> None:
    """Stop listing a search with these pages, and delete it once no other page lists it."""
    with transaction(_SCHEMA) as database:
        rows = ((search.key, int(page)) for page in pages)
        database.executemany("DELETE FROM searched_pages WHERE search = ? AND page = ?", rows)
        unlisted = "search NOT IN (SELECT search FROM searched_pages)"
        database.execute(f"DELETE FROM page_searches WHERE {unlisted}")
        database.execute(f"DELETE FROM page_verdicts WHERE {unlisted}")


def forget_pages(pages: Sequence[int]) -> None:
    """Forget every search made on these pages."""
    for search in saved_searches(pages):
        forget_search(search, pages)


def saved_searches(pages: Iterable[int]) -> list[Search]:
    """Return the searches made on any of these pages."""
    digests = set(map(int, pages))
    with transaction(_SCHEMA) as database:
        keys = {key for key, page in database.execute("SELECT * FROM searched_pages") if page in digests}
    return [search for search in map(_saved_search, sorted(keys)) if search]


def resumed(search: Search) -> Search:
    """Return a new search with the name, threshold and verdicts that were saved for the same query."""
    saved = _saved_search(search.key)
    return replace(saved, query=search.query, name=saved.name or search.name) if saved else search


def _saved_search(key: int) -> Search | None:
    with transaction(_SCHEMA) as database:
        row = database.execute("SELECT * FROM page_searches WHERE search = ?", (key,)).fetchone()
        judged = database.execute("SELECT * FROM page_verdicts WHERE search = ?", (key,)).fetchall()
    if row is None:
        return None
    _, name, text, example, threshold, page, *box = row
    examples = (from_png(np.frombuffer(example, np.uint8)),) if example else ()
    source = None if page is None else Place(page, Box(*box))
    verdicts = {Place(page, Box(*box)): bool(accepted) for _, page, *box, accepted in judged}
    return Search(Query(examples, text), name, source, threshold, verdicts)
