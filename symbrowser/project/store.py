"""A project's rows in memory, kept in step with its file and so with every other program that has it open."""

import json
import secrets
import struct
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from sqlite3 import Connection

from symbrowser.core.errors import SymbrowserError
from symbrowser.indexing.looks import LOOK_BYTES
from symbrowser.project import database
from symbrowser.project.rows import bookmark_in, searches_in, setting, settings_changes
from symbrowser.project.schema import EMPTY, SCHEMA, Change, Tables, changed

_SETTING_TYPES = {
    **dict.fromkeys(("project", "revision", "source", "labels", "kind", "method", "continued_in"), str),
    **dict.fromkeys(("boxes", "pages", "migrated"), bool),
    **dict.fromkeys(("sample", "former_sources"), list),
    **dict.fromkeys(("settings", "pose", "stopped"), dict),
    **dict.fromkeys(("continued_beside", "inode"), str),
    "seed": int,
}
_LOCAL_SETTINGS = ("inode", "former_sources", "continued_in", "continued_beside", "migrated")
"""These speak of one computer, so they stay out of a file that may be mailed."""


class Store:
    """Changes show in `tables` at once, and wait in line until `sync` has written them.

    Any thread may call any method. One that fails keeps the line as it was, to be tried again.
    """

    def __init__(self, path: Path | None, tables: Tables, revision: str | None = None) -> None:
        self.path = path
        """None keeps everything in memory."""
        self.tables = tables
        self._revision = revision
        """The file's, when it was last read or written; None while there is no file."""
        self._waiting: list[tuple[Change, bool]] = []
        self._memory_lock, self._file_lock = threading.Lock(), threading.Lock()

    @classmethod
    def new(cls, path: Path | None, tables: Tables = EMPTY) -> "Store":
        """Start a project of its own, which the first `sync` writes."""
        local = dict.fromkeys(("continued_in", "continued_beside"))
        return cls(path, changed(tables, settings_changes(tables, project=secrets.token_hex(12), **local)))

    @classmethod
    def read(cls, path: Path) -> "Store":
        with database.transaction(path) as connection:
            database.check_integrity(connection)
            tables = checked(path, database.read_tables(connection))
        return cls(path, tables, setting(tables, "revision", ""))

    @property
    def unsaved(self) -> bool:
        """Whether any of the user's work is not yet in the file."""
        return any(is_work for _, is_work in self._waiting)

    def apply(self, changes: Iterable[Change], *, is_work: bool = True) -> None:
        """Changes that are not the user's work can be made again, so failing to save them is no loss."""
        changes = list(changes)
        with self._memory_lock:
            self.tables = changed(self.tables, changes)
            if self.path:
                self._waiting = self._waiting + [(change, is_work) for change in changes]

    def sync(self) -> bool:
        """Write what waits, and take in what others have written. Return whether they had written any."""
        with self._file_lock:
            return self._sync()

    def move_to(self, path: Path, source: str, *, forward: bool) -> None:
        """Go on in another file. With `forward`, other programs that use the present one follow."""

        def write() -> None:
            local = settings_changes(self.tables, source=source, **dict.fromkeys(_LOCAL_SETTINGS))
            database.write_file(path, changed(self.tables, local))

        with self._file_lock:
            with suppress(SymbrowserError):  # the present file's trouble may be the reason for moving
                self._sync()
            write()
            if forward and self.path:
                with suppress(SymbrowserError), database.transaction(self.path, write=True) as connection:
                    if self._is_behind(connection):
                        self._take(checked(self.path, database.read_tables(connection)))
                        write()
                    database.write_changes(connection, settings_changes(EMPTY, continued_in=str(path)))
            self.path, self._revision = path, "unread"
            self._sync()

    def _sync(self) -> bool:
        if self.path is None:
            return False
        if self._revision is None:
            return self._create(self.path)
        batch, fresh, revision = self._waiting, None, self._revision
        with database.transaction(self.path, write=bool(batch)) as connection:
            head = checked(self.path, database.read_tables(connection, ["settings"]))
            if setting(head, "project") != setting(self.tables, "project"):
                raise SymbrowserError(
                    f"{self.path} has been replaced by another project. Save this one elsewhere."
                )
            successor = successor_of(head)
            if successor is None:
                behind = setting(head, "revision", "") != revision
                if batch:
                    # Work done here, while the file that took over is away, makes this the project again.
                    resumed = {"continued_in": None, "continued_beside": None} if self.unsaved else {}
                    revision = secrets.token_hex(8)
                    stamp = settings_changes(head, revision=revision, **resumed)
                    database.write_changes(connection, [*(change for change, _ in batch), *stamp])
                if behind:
                    fresh = checked(self.path, database.read_tables(connection))
                    revision = setting(fresh, "revision", "")
        if successor:
            self.path, self._revision = successor, "unread"
            return self._sync()
        with self._memory_lock:
            self._waiting, self._revision = self._waiting[len(batch) :], revision
        if fresh:
            self._take(fresh)
        return fresh is not None

    def _create(self, path: Path) -> bool:
        with self._memory_lock:
            tables, written = self.tables, len(self._waiting)
        database.create_file(path, tables)
        with self._memory_lock:
            self._waiting, self._revision = self._waiting[written:], setting(tables, "revision", "")
        return False

    def _is_behind(self, connection: Connection) -> bool:
        return bool(setting(database.read_tables(connection, ["settings"]), "revision", "") != self._revision)

    def _take(self, tables: Tables) -> None:
        with self._memory_lock:
            self.tables = changed(tables, (change for change, _ in self._waiting))


def successor_of(tables: Tables, beside: Path | None = None) -> Path | None:
    """Return the file in which a project goes on, if it is still where it was, or `beside` a folder."""
    absolute, relative = setting(tables, "continued_in"), setting(tables, "continued_beside")
    for path in (absolute and Path(absolute), absolute and beside and relative and beside / relative):
        if path and path.is_file():
            with database.transaction(path) as connection:
                other = checked(path, database.read_tables(connection, ["settings"]))
            if setting(other, "project") == setting(tables, "project"):
                return path.resolve()
    return None


def checked(path: Path, tables: Tables) -> Tables:
    """Refuse rows that SQLite finds sound, but that mean nothing."""
    try:
        for (name,), row in tables["settings"].items():
            if not isinstance(json.loads(row["value"]), _SETTING_TYPES.get(name, object)):
                raise TypeError(name)
        for table in {"pages", "files"} & tables.keys():
            if any(row.keys() != SCHEMA[table].values.keys() for row in tables[table].values()):
                raise KeyError(table)
        if any(len(row["look"]) != LOOK_BYTES for row in tables.get("pages", {}).values()):
            raise ValueError("look")
        if "searches" in tables:
            bookmark_in(tables, searches_in(tables))
    except (LookupError, TypeError, ValueError, struct.error, SymbrowserError) as error:
        raise database.DamagedError(path) from error
    return tables
