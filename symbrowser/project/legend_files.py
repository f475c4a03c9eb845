"""Legends outside a project: a collection's `legend` folder, and files that carry one elsewhere."""

from dataclasses import replace
from pathlib import Path

from symbrowser.collection.model import Skipped
from symbrowser.collection.opening import open_collection
from symbrowser.core.digests import digest_of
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


def follow_legend_folder(tables: Tables, manifest: Manifest) -> list[Change]:
    """Return the changes that give each image there one entry, which follows its file's name and picture."""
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

    for belongs in (is_unchanged, has_its_picture, has_its_name):
        for file in list(files):
            if search := next((search for search in free if belongs(search, file)), None):
                free.remove(search)
                changes += _following(search, file, files.pop(file))
    for file, entry in files.items():
        # Two programs that find one new file must make one entry of it.
        fixed_id = digest_of(file, entry.examples[0].source)
        first = replace(entry.examples[0], id=0)
        changes += rows.search_rows(replace(entry, examples=(first,), legend_file=file, id=fixed_id))
    for search in (search for search in free if search.legend_file):
        if search.verdicts or search.note or search.threshold is not None:  # kept, but no longer counted
            changes.append(Change("searches", (search.id,), {"name": None, "legend_file": None}))
        else:
            changes += rows.removal(tables, search.id)
    return changes


def _following(search: Search, file: str, entry: Search) -> list[Change]:
    changes = []
    if search.legend_file != file:
        name = entry.name if search.legend_file or not search.name else search.name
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
