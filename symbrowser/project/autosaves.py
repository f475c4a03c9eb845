"""The projects that are kept automatically, one for each collection, and how a collection finds its own.

After File > Save project as, the automatic one only points to the file that took over. It is used again,
as it was then, if that file goes missing.
"""

import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symbrowser.collection.contents import list_contents
from symbrowser.collection.model import Collection
from symbrowser.core.digests import key_of
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.files import PROJECT_SUFFIX, data_folder
from symbrowser.core.progress import SILENT
from symbrowser.indexing.manifest import Manifest
from symbrowser.project import database
from symbrowser.project.recognition import recognised, sample_of, shares_a_name
from symbrowser.project.rows import setting, settings_changes
from symbrowser.project.schema import Tables, changed
from symbrowser.project.store import Store, checked, successor_of

_MOST = 0.5
"""Of a collection, that a project must know. Jobs may well share a cover sheet."""
_NEARLY_ALL = 0.9
_FEWEST_TELLING = 3
"""A project with fewer pages than this says little about a larger collection that has them all."""


@dataclass(frozen=True)
class KeptProject:
    automatic: Path
    file: Path
    """The one in use: the same, or the one that took over."""
    tables: Tables
    """That file's settings and pages."""
    former_sources: list[str]

    @property
    def source(self) -> Path:
        return source_of(self.file, self.tables)


def is_automatic(path: Path | None) -> bool:
    return path is not None and path.parent == _folder()


def source_of(path: Path, tables: Tables) -> Path:
    return Path(os.path.normpath(path.parent / setting(tables, "source", "")))


def source_text(path: Path | None, source: Path) -> str:
    """Name a collection as seen from a project's file, so that the two can move together."""
    if path and not is_automatic(path):
        with suppress(ValueError):  # on another drive
            return Path(os.path.relpath(source.parent.resolve() / source.name, path.parent)).as_posix()
    return str(source)


def same_place(one: Path, other: Path) -> bool:
    return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))


def new_path(source: Path, boxes: bool) -> Path:
    return _folder() / f"{_prefix(source, boxes)}-{secrets.token_hex(4)}{PROJECT_SUFFIX}"


@contextmanager
def locked() -> Iterator[None]:
    """Keep two windows from each making a project for one collection."""
    with ExitStack() as stack:
        with suppress(OSError, SymbrowserError):  # saving will say what is wrong with the folder
            _folder().mkdir(parents=True, exist_ok=True)
            stack.enter_context(database.exclusively(_folder() / "lock"))
        yield


def records_for(source: Path, boxes: bool) -> list[KeptProject]:
    """List the projects that could be a collection's, the one that was used last coming first."""
    records = []
    for path in _folder().glob(f"[!.]*{PROJECT_SUFFIX}"):
        own = path.name.startswith(_prefix(source, boxes))
        try:
            tables = automatic = _summary(path)
            own |= same_place(source_of(path, automatic), source)
            if file := successor_of(automatic, beside=source.parent):
                tables = _summary(file)
        except SymbrowserError:
            if own:  # starting an empty project instead would hide the review
                raise
            continue
        if setting(tables, "boxes", False) == boxes:
            records.append(KeptProject(path, file or path, tables, setting(automatic, "former_sources", [])))
    return sorted(records, key=lambda record: record.file.stat().st_mtime_ns, reverse=True)


def find(
    records: list[KeptProject], collection: Collection, manifest: Manifest
) -> tuple[KeptProject, bool] | None:
    """Return a collection's project, and whether to work on a copy because another folder has it now."""
    here = [record for record in records if same_place(record.source, collection.path)]
    for record in here:
        if _known_shares(record, manifest)[1]:
            return record, False
    for record in records:
        if record not in here and _is_of(record, manifest):
            if not record.source.exists():
                return record, False
            was_here = any(same_place(Path(former), collection.path) for former in record.former_sources)
            if (
                was_here
                or _inode(collection.path) in record.former_sources
                or not _still_holds(record, manifest)
            ):
                return record, True
    # Pages that were all replaced under their own names are a new issue of the same set.
    return next(((record, False) for record in here if shares_a_name(record.tables, manifest)), None)


def whereabouts(tables: Tables, source: Path) -> dict[str, Any]:
    """Return the settings that say where an automatic project's images are, and have been.

    A copy may be opened before the original that was renamed, and take its project. The original is then
    known by its inode, which renaming keeps.
    """
    inode, before = _inode(source), setting(tables, "source")
    former = setting(tables, "former_sources", [])
    if before not in (None, str(source)):
        former = [*former, before, *({setting(tables, "inode")} - {None, inode})]
    return {"inode": inode, "former_sources": list(dict.fromkeys(former)) or None}


def remember(store: Store, collection: Collection, previous: Path | None = None) -> None:
    """Let the collection lead to a project's own file, unless it has another project already."""
    assert store.path is not None
    source, boxes = collection.path, bool(collection.cut)
    pointer = {"continued_in": str(store.path), "continued_beside": _relative(store.path, source.parent)}
    with locked(), suppress(SymbrowserError):  # the file itself is safe either way
        records = records_for(source, boxes)
        for record in records:
            if setting(record.tables, "project") != setting(store.tables, "project"):
                continue
            waits_for_its_file = record.file == record.automatic and setting(record.tables, "continued_in")
            if record.file in (store.path, previous) or waits_for_its_file:
                with database.transaction(record.automatic, write=True) as connection:
                    tables = database.read_tables(connection, ["settings"])
                    database.write_changes(
                        connection, settings_changes(tables, source=str(source), **pointer)
                    )
                return
        if not any(same_place(record.source, source) for record in records):
            stand_in = settings_changes(store.tables, source=str(source), migrated=True, **pointer)
            database.create_file(new_path(source, boxes), changed(store.tables, stand_in))


def _inode(source: Path) -> str:
    status = source.stat()
    return f"inode {status.st_dev}:{status.st_ino}"


def _folder() -> Path:
    return data_folder().resolve() / "projects"


def _prefix(source: Path, boxes: bool) -> str:
    """Tells whose a file is even when it cannot be read."""
    return key_of(os.path.normcase(os.path.realpath(source)), boxes)[:12]


def _relative(path: Path, folder: Path) -> str | None:
    with suppress(ValueError):
        return os.path.relpath(path, folder.resolve())
    return None


def _summary(path: Path) -> Tables:
    with database.transaction(path) as connection:
        return checked(path, database.read_tables(connection, ["settings", "pages"]))


def _known_shares(record: KeptProject, manifest: Manifest) -> tuple[float, float]:
    """Return how much of the collection the project has ever seen, and how much of its last one is here."""
    ids = recognised(record.tables, manifest)
    ours, theirs = sample_of(manifest), setting(record.tables, "sample", [])
    return len(set(ours) & set(ids.values())) / len(ours), sum(it in ids for it in theirs) / max(
        len(theirs), 1
    )


def _is_of(record: KeptProject, manifest: Manifest) -> bool:
    seen, present = _known_shares(record, manifest)
    telling = len(setting(record.tables, "sample", [])) >= _FEWEST_TELLING
    return seen > _MOST or (telling and present >= _NEARLY_ALL)


def _still_holds(record: KeptProject, manifest: Manifest) -> bool:
    """Whether the pages are still at the project's source too, so that these are a copy: another job."""
    known = {
        record.tables["pages"][(page_id,)]["name"]: page_id for page_id in recognised(record.tables, manifest)
    }
    with suppress(SymbrowserError):
        frames = list_contents(record.source, SILENT).pages
        same = sum(
            name in frames and frames[name].fingerprint() == page_id for name, page_id in known.items()
        )
        return bool(same) or bool(setting(record.tables, "boxes"))
    return False
