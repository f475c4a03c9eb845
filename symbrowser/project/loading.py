"""Opens a collection with its project, or a project with its collection."""

import os
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import nullcontext, suppress
from pathlib import Path

from symbrowser.collection.model import Collection
from symbrowser.collection.opening import open_collection
from symbrowser.core.errors import SourceMissingError, SymbrowserError, UsageError
from symbrowser.core.files import LEGEND_SUFFIX, PROJECT_SUFFIX, StrPath
from symbrowser.core.progress import SILENT, Progress
from symbrowser.indexing.manifest import Manifest, read_manifest
from symbrowser.project import autosaves, rows
from symbrowser.project.migrations.verdicts_1 import released_review
from symbrowser.project.project import Project
from symbrowser.project.recognition import absence_note, follow_pages, page_rows, recognised
from symbrowser.project.schema import EMPTY, Change, Tables
from symbrowser.project.setup import OWN_DICTIONARY, Setup, setup_in
from symbrowser.project.store import Store


def open_project(
    path: StrPath,
    *,
    file: StrPath | None = None,
    labels: str | None = None,
    boxes: bool = False,
    read_only: bool = False,
    progress: Progress = SILENT,
    executor: Executor | None = None,
    on_listed: Callable[[Collection, Setup], object] = lambda *_: None,
) -> Project:
    """Open a collection with its project, which is made if need be.

    Args:
        path: A `.symproject` file; or a folder, zip or file of images, whose own project is then used.
        file: A `.symproject` file to use for these images instead of their own project. If the images
            that it names have moved, it learns their new place.
        labels: As in `open_collection`; by default, as the project says.
        boxes: As in `open_collection`. The boxes have a project of their own.
        read_only: Write nothing. Changes then last only as long as the returned object.
        progress: Hears of each step, and may cancel.
        executor: As in `build_index`.
        on_listed: Is given the collection and its likely set-up early, before any image is decoded.

    Raises:
        SymbrowserError: If the project is damaged or from a newer release, or its images are not found.
    """
    source = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100 - a link keeps the name it was given
    store: Store | None = None
    if source.suffix.lower() == PROJECT_SUFFIX:
        if file and not autosaves.same_place(Path(file), source):
            raise UsageError(
                f"{source.name} is a project already: name its images instead, or no other project."
            )
        store = Store.read(source.resolve())
        source, boxes = _source_of(source.resolve(), store.tables), rows.setting(store.tables, "boxes", False)
    elif file:
        store = _named_store(Path(file).expanduser().resolve(), source, boxes, read_only)
    tables = store.tables if store else _likely_tables(source, boxes)
    collection = _listed(source, labels, rows.setting(tables, "labels"), boxes, progress)
    on_listed(collection, setup_in(tables))
    manifest, notes = read_manifest(collection, progress, executor), list[str]()

    if store is None:
        store = _own_store(collection, manifest, read_only, notes)
        migrates, is_for_these = autosaves.is_automatic(store.path), True
        if not (migrates or read_only):
            autosaves.remember(store, collection)
    else:
        migrates, is_for_these = False, _is_for(store, collection, manifest)
    if read_only:
        store = Store(None, store.tables)
    if migrates and not rows.setting(store.tables, "migrated"):
        _migrate(store, collection, manifest, progress, notes)
    return _joined(store, collection, manifest, labels, notes, is_for_these)


def reopen(project: Project, labels: str | None, progress: Progress) -> Project:
    """List a project's images again. Changes that are not yet saved stay with it."""
    store, old = project.store, project.collection
    collection = _listed(old.path, labels, rows.setting(store.tables, "labels"), bool(old.cut), progress)
    manifest = read_manifest(collection, progress)
    return _joined(store, collection, manifest, labels, [], _is_for(store, collection, manifest))


def _joined(
    store: Store,
    collection: Collection,
    manifest: Manifest,
    labels: str | None,
    notes: list[str],
    is_for_these: bool,
) -> Project:
    store.apply(follow_pages(store.tables, manifest, is_sample=is_for_these), is_work=False)
    if is_for_these:
        _record_source(store, collection, labels)
        notes += filter(None, [absence_note(store.tables, manifest)])
    else:
        notes.append("The project was made for other images, and by itself still opens with those.")
    with suppress(SymbrowserError):  # a project that cannot be written to can still be looked at
        store.sync()
    return Project(store, collection, manifest, notes, own=is_for_these)


def forget_own_dictionary(collection: Collection) -> None:
    """Make a collection's project take the dictionary from the cache, which has a new one."""
    for record in autosaves.records_for(collection.path, bool(collection.cut)):
        if autosaves.same_place(record.source, collection.path):
            store = Store.read(record.file)
            store.apply([Change("files", (OWN_DICTIONARY,))])
            store.sync()


def _source_of(file: Path, tables: Tables) -> Path:
    if rows.setting(tables, "source") is None:
        raise SymbrowserError(f"{file} names no images. If it is a legend, import it into a project.")
    stated = autosaves.source_of(file, tables)
    for source in (stated, file.parent / stated.name):  # mailed together, the two often land side by side
        if source.exists():
            return source
    raise SourceMissingError(file, stated, rows.setting(tables, "boxes", False))


def _named_store(file: Path, source: Path, boxes: bool, read_only: bool) -> Store:
    if file.suffix.lower() == LEGEND_SUFFIX:
        raise UsageError(f"{file.name} is a legend, not a project: give it as the legend to count.")
    if file.suffix.lower() != PROJECT_SUFFIX and not file.exists():
        raise UsageError(f"Cannot make a project called {file.name}: end its name with {PROJECT_SUFFIX}.")
    if not file.exists() and not read_only and source.exists():
        store = Store.new(file)
        store.apply(rows.settings_changes(EMPTY, source=autosaves.source_text(file, source), boxes=boxes))
        try:
            store.sync()
            return store
        except SymbrowserError:
            if not file.exists():  # else another program was just quicker
                raise
    return Store.read(file) if file.exists() else Store.new(None)


def _likely_tables(source: Path, boxes: bool) -> Tables:
    records = autosaves.records_for(source, boxes)
    return next((record.tables for record in records if autosaves.same_place(record.source, source)), EMPTY)


def _listed(
    source: Path, labels: str | None, stored: str | None, boxes: bool, progress: Progress
) -> Collection:
    if stored and not labels:
        with suppress(UsageError):  # the collection no longer offers them
            return open_collection(source, labels=stored, boxes=boxes, progress=progress)
    return open_collection(source, labels=labels, boxes=boxes, progress=progress)


def _own_store(collection: Collection, manifest: Manifest, read_only: bool, notes: list[str]) -> Store:
    source, boxes = collection.path, bool(collection.cut)
    with nullcontext() if read_only else autosaves.locked():
        records = autosaves.records_for(source, boxes)
        record, copy = autosaves.find(records, collection, manifest) or (None, False)
        if record is None:
            store = Store.new(autosaves.new_path(source, boxes))
            if earlier := next((it for it in records if autosaves.same_place(it.source, source)), None):
                notes.append(
                    f"Other images were here before, so this is a new project. Theirs is {earlier.file}."
                )
        else:
            store = Store.read(record.file)
            if missing := rows.setting(store.tables, "continued_in"):
                notes.append(
                    f"{missing} is no longer there, so this is the project as it was first saved there."
                )
            if copy:
                store = Store.new(autosaves.new_path(source, boxes), store.tables)
        if not read_only:  # before the lock is let go, so that the next program finds it
            store.apply(follow_pages(store.tables, manifest), is_work=False)
            _record_source(store, collection, None)
            with suppress(SymbrowserError):
                store.sync()
    return store


def _is_for(store: Store, collection: Collection, manifest: Manifest) -> bool:
    """Whether these are a named project's own images, where they were or in a new place."""
    if store.path is None or not rows.setting(store.tables, "sample"):
        return True
    if rows.setting(store.tables, "boxes", False) != bool(collection.cut):
        return False
    stated = autosaves.source_of(store.path, store.tables)
    moved = not stated.exists() and bool(recognised(store.tables, manifest))
    return moved or autosaves.same_place(stated, collection.path)


def _record_source(store: Store, collection: Collection, labels: str | None) -> None:
    tables = store.tables
    values = {"source": autosaves.source_text(store.path, collection.path), "boxes": bool(collection.cut)}
    if autosaves.is_automatic(store.path):
        values |= autosaves.whereabouts(tables, collection.path)
    store.apply(
        rows.settings_changes(tables, **values, **({"labels": labels} if labels else {})), is_work=False
    )


def _migrate(
    store: Store, collection: Collection, manifest: Manifest, progress: Progress, notes: list[str]
) -> None:
    try:
        searches, names = released_review(collection, manifest, progress)
    except SymbrowserError as error:  # it is tried again at the next opening
        notes.append(str(error))
        return
    with suppress(SymbrowserError):
        store.sync()
    if rows.setting(store.tables, "migrated"):  # by another window, meanwhile
        return
    changes = [row for search in searches for row in rows.search_rows(search)]
    changes += [Change("regions", rows.region_key(region), {"name": name}) for region, name in names.items()]
    sources = (example.source for search in searches for example in search.examples)
    regions = [*names, *filter(None, sources), *(region for search in searches for region in search.verdicts)]
    changes += page_rows(store.tables, manifest, (region.page_id for region in regions))
    store.apply([*changes, *rows.settings_changes(store.tables, migrated=True)], is_work=False)
    if changes and store.path:
        notes.append(
            "The review that an earlier release saved for these images is now part of their project."
        )
