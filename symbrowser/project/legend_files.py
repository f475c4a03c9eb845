"""Legends outside a project: a collection's `legend` folder, and files that carry one elsewhere."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from symbrowser.collection.model import Skipped
from symbrowser.collection.opening import open_collection
from symbrowser.core.digests import digest_of
from symbrowser.core.errors import UsageError
from symbrowser.core.files import LEGEND_SUFFIX, PROJECT_SUFFIX
from symbrowser.core.progress import SILENT, Progress
from symbrowser.indexing.manifest import Manifest
from symbrowser.project import database, rows
from symbrowser.project.schema import EMPTY, Change, Tables, changed
from symbrowser.project.store import Store
from symbrowser.search.legends import legend_of, page_positions, read_legend
from symbrowser.search.model import Search, new_id


def save_legend(path: Path, legend: list[Search]) -> None:
    """Write searches without what belongs to their pages."""
    if path.suffix.lower() != LEGEND_SUFFIX:
        raise UsageError(f"Cannot save a legend as {path.name}: end its name with {LEGEND_SUFFIX}.")
    if not legend:
        raise UsageError(
            "The legend is empty: name a search first, or index pages that have a legend folder."
        )
    database.write_file(
        path, changed(EMPTY, [row for it in legend for row in rows.search_rows(_portable(it))])
    )


def load_legend(
    path: Path, *, boxes: bool = False, progress: Progress = SILENT
) -> tuple[list[Search], list[Skipped]]:
    """Read new searches from a legend's file, another project, or a collection of named images."""
    if path.suffix.lower() not in (LEGEND_SUFFIX, PROJECT_SUFFIX):
        return legend_of(open_collection(path, boxes=boxes, progress=progress))
    searches = rows.searches_in(Store.read(path).tables).values()
    return [_portable(it) for it in searches if it.name and (it.text or it.examples)], []


def twins_of(entries: Sequence[Search], saved: Sequence[Search]) -> dict[int, Search]:
    """Return, by the number of an entry, the saved search that has its example."""
    free, twins = [it for it in saved if it.released_key is None], dict[int, Search]()
    for same_name in (True, False):
        for number, entry in enumerate(entries):
            alike = (it for it in free if it.asks_like(entry) and (it.name == entry.name or not same_name))
            if number not in twins and (twin := next(alike, None)):
                free.remove(twin)
                twins[number] = twin
    return twins


def taken_over(twin: Search, entry: Search, *, keep_renamed: bool) -> dict[str, Any]:
    """Return the fields that a saved search takes from an entry: its name, and whatever it lacks."""
    fields = {name: getattr(entry, name) for name in _choices(entry) - _choices(twin)}
    if "threshold" in fields:
        fields["threshold_method"] = entry.threshold_method
    if further := [it for it in entry.examples[1:] if not any(map(it.is_from, twin.examples))]:
        fields["examples"] = (*twin.examples, *further)
    origin = PurePosixPath(twin.examples[0].title if twin.examples else "")
    renamed_since = twin.name and entry.name in (origin.stem, origin.parent.name)
    return (
        fields
        if twin.name == entry.name or (keep_renamed and renamed_since)
        else fields | {"name": entry.name}
    )


def follow_legend_folder(tables: Tables, manifest: Manifest, *, governs: bool) -> list[Change]:
    """Return the changes that give each image there one entry.

    If the folder `governs`, being the project's own, entries follow their file's name and picture, and go
    with it.
    """
    pages = set(page_positions(manifest.items))
    entries, _ = read_legend(item for position, item in enumerate(manifest.items) if position not in pages)
    files = {entry.examples[0].title: entry for entry in entries}
    free = [search for search in rows.searches_in(tables).values() if search.id != rows.DRAFT]
    changes: list[Change] = []

    def is_unchanged(search: Search, file: str) -> bool:
        return search.legend_file == file and search.asks_like(files[file])

    def has_its_picture(search: Search, file: str) -> bool:
        return search.asks_like(files[file])

    def has_its_name(search: Search, file: str) -> bool:
        return search.legend_file == file

    for belongs in (is_unchanged, has_its_picture, has_its_name) if governs else (has_its_picture,):
        for file in list(files):
            if search := next((search for search in free if belongs(search, file)), None):
                free.remove(search)
                entry = files.pop(file)
                changes += _following(search, file, entry) if governs else []
    for file, entry in files.items():
        # Two programs that find one new file must make one entry of it.
        fixed_id = digest_of(file, entry.examples[0].source)
        first = replace(entry.examples[0], id=0)
        origin = file if governs else ""
        changes += rows.search_rows(replace(entry, examples=(first,), legend_file=origin, id=fixed_id))
    for search in (search for search in free if search.legend_file and governs):
        if _is_renamed(search):
            changes.append(Change("searches", (search.id,), {"legend_file": None}))
        elif search.verdicts or search.examples[1:] or _choices(search):  # kept, but no longer counted
            changes.append(Change("searches", (search.id,), {"name": None, "legend_file": None}))
        else:
            changes += rows.removal(tables, search.id)
    return changes


def _choices(search: Search) -> set[str]:
    """Name the settings that someone has changed."""
    blank = Search()
    return {it for it in ("pose", "sizes", "threshold", "note") if getattr(search, it) != getattr(blank, it)}


def _is_renamed(search: Search) -> bool:
    return search.name not in ("", PurePosixPath(search.legend_file).stem)


def _following(search: Search, file: str, entry: Search) -> list[Change]:
    changes = []
    if search.legend_file != file:
        name = search.name if _is_renamed(search) else entry.name
        changes.append(Change("searches", (search.id,), {"name": name, "legend_file": file}))
    if not search.asks_like(entry):
        first_id = search.examples[0].id if search.examples else 0
        changes.append(rows.example_row(search, replace(entry.examples[0], id=first_id)))
    return changes


def _portable(search: Search) -> Search:
    examples = tuple(
        it if it.source and it.source.box is None else replace(it, source=None) for it in search.examples
    )
    return replace(search, examples=examples, verdicts={}, legend_file="", released_key=None, id=new_id())
