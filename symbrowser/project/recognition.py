"""Knows a project's pages again: by their file's bytes and page number, then by their name and look."""

from collections.abc import Iterable, Iterator

import numpy as np

from symbrowser.indexing.looks import look_alike
from symbrowser.indexing.manifest import Manifest
from symbrowser.project.rows import DRAFT, setting, settings_changes
from symbrowser.project.schema import Change, Row, Tables
from symbrowser.search.legends import page_positions

_SAMPLE = 64
"""How many pages a project remembers, whether or not they were judged, to know its collection by."""


def sample_of(manifest: Manifest) -> list[int]:
    """The smallest ids are as good as a random sample, and few of them change when some pages do.

    The legend's images are left out, since an office has the same ones in all its jobs.
    """
    return np.unique(manifest.page_ids[page_positions(manifest.items)])[:_SAMPLE].tolist()


def page_rows(tables: Tables, manifest: Manifest, page_ids: Iterable[int]) -> Iterator[Change]:
    """Yield the rows that are missing or out of date for these pages."""
    for page_id in set(page_ids):
        for position in manifest.positions_of(page_id)[:1]:
            record = manifest.records[position]
            width, height = record["size"].tolist()
            name, look = manifest.items[position].name, record["look"].tobytes()
            row = {"name": name, "width": width, "height": height, "look": look}
            if tables["pages"].get((page_id,)) != row:
                yield Change("pages", (page_id,), row)


def recognised(tables: Tables, manifest: Manifest) -> dict[int, int]:
    """Return, for each stored page that is in the collection, its id there."""
    ids = {page_id: page_id for (page_id,) in tables["pages"] if manifest.positions_of(page_id)}
    lost = {page_id: row for (page_id,), row in tables["pages"].items() if page_id not in ids}
    twins = _twins(lost, manifest)
    for page_id, row in lost.items():
        namesake = manifest.position_by_name.get(row["name"])
        for position in (namesake, twins.get(row["look"])):
            if position is not None and page_id not in ids and _shows(row, manifest, position):
                ids[page_id] = int(manifest.page_ids[position])
    return ids


def follow_pages(tables: Tables, manifest: Manifest, *, is_sample: bool = True) -> list[Change]:
    """Return the changes that carry the user's work over to pages that have been saved again.

    With `is_sample`, these are also the pages by which the project is known from now on.
    """
    ids, sample = (
        recognised(tables, manifest),
        sample_of(manifest) if is_sample else setting(tables, "sample"),
    )
    moved = {old: new for old, new in ids.items() if old != new}
    changes = [
        *settings_changes(tables, sample=sample),
        *page_rows(tables, manifest, [*sample, *ids.values()]),
    ]
    for table, at in (("verdicts", 1), ("regions", 0)):
        for key, row in tables[table].items():
            if key[at] in moved:
                new_key = (*key[:at], moved[key[at]], *key[at + 1 :])
                changes += [Change(table, key), Change(table, new_key, tables[table].get(new_key, row))]
    for key, row in tables["examples"].items():
        if row.get("page") in moved:
            changes.append(Change("examples", key, {**row, "page": moved[row["page"]]}))
    return changes


def absence_note(tables: Tables, manifest: Manifest) -> str | None:
    """Say which judged or named pages are no longer in the collection."""
    judged = [key[1] for key in tables["verdicts"] if key[0] != DRAFT and (key[0],) in tables["searches"]]
    work = [*judged, *(key[0] for key, row in tables["regions"].items() if row)]
    absent = {page_id for page_id in set(work) if not manifest.positions_of(page_id)}
    if not absent:
        return None
    names = sorted(tables["pages"].get((page_id,), {}).get("name", "a page") for page_id in absent)
    listed = ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")
    count = sum(page_id in absent for page_id in work)
    return (
        f"Changed or gone since the review: {listed}. Verdicts and names there ({count:,}) are kept, "
        "and apply again if the image comes back."
    )


def shares_a_name(tables: Tables, manifest: Manifest) -> bool:
    sample = (tables["pages"].get((page_id,), {}) for page_id in setting(tables, "sample", []))
    return any(row.get("name") in manifest.position_by_name for row in sample)


def _twins(lost: dict[int, Row], manifest: Manifest) -> dict[bytes, int]:
    """Find the very same looks under other names: files that were both renamed and converted."""
    if not lost:
        return {}
    looks, wanted = manifest.records["look"], {row["look"] for row in lost.values()}
    sums = [sum(look) for look in wanted]
    likely = np.flatnonzero(np.isin(looks.sum(axis=1), sums)).tolist()
    return {looks[position].tobytes(): position for position in likely}


def _shows(row: Row, manifest: Manifest, position: int) -> bool:
    """Boxes would be in the wrong places on a page of another size."""
    record = manifest.records[position]
    same_size = record["size"].tolist() == [row["width"], row["height"]]
    return same_size and bool(look_alike(np.frombuffer(row["look"], np.uint8), record["look"]))
