"""A project's SQLite file. It is open only during a transaction, so it can be moved or mailed at will."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from symbrowser.core.errors import SymbrowserError
from symbrowser.core.files import draft_beside, replacing, write_error
from symbrowser.project.schema import (
    APPLICATION_ID,
    FORMAT_VERSION,
    SCHEMA,
    Change,
    Key,
    Row,
    Tables,
    all_rows,
)

_SQL_TYPES = {int: "INTEGER", float: "REAL", str: "TEXT", bytes: "BLOB"}
_WAIT_SECONDS = 5.0
"""For another program's transaction, which normally takes milliseconds."""


class DamagedError(SymbrowserError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged, or is not a project. It was left as it is: restore a copy, or move it aside."
        )


class LockedError(SymbrowserError):
    """Another program holds the file for now."""


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Yield a connection to an existing project. Its changes are on disk, whole, on leaving; or none is."""
    with _explained(path), closing(_connect(path, "rw")) as connection:
        connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise DamagedError(path)
        if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise SymbrowserError(f"{path} is from a newer symbrowser. Upgrade to open it.")
        yield connection
        connection.execute("COMMIT")


@contextmanager
def exclusively(path: Path) -> Iterator[None]:
    """Hold a lock between programs, which the system releases if this one is killed."""
    with _explained(path), closing(_connect(path, "rwc")) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        yield


def read_tables(connection: sqlite3.Connection, names: Iterable[str] = SCHEMA) -> Tables:
    return {table: dict(_rows(connection, table)) for table in names}


def check_integrity(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
        raise sqlite3.DatabaseError


def write_changes(connection: sqlite3.Connection, changes: Iterable[Change]) -> None:
    for table, key, values in changes:
        columns = dict(zip(SCHEMA[table].key, key, strict=True)) | dict(values or {})
        # A file's name may hold bytes that are not Unicode, which sqlite3 would refuse as a string.
        bound = [it.encode(errors="surrogatepass") if isinstance(it, str) else it for it in columns.values()]
        marks = ["CAST(? AS TEXT)" if isinstance(it, str) else "?" for it in columns.values()]
        names = f"({', '.join(columns)})"
        if values is None:
            connection.execute(f"DELETE FROM {table} WHERE {names} = ({', '.join(marks)})", bound)
        else:
            updates = ", ".join(f"{column} = excluded.{column}" for column in values or SCHEMA[table].key)
            conflict = f"ON CONFLICT ({', '.join(SCHEMA[table].key)}) DO UPDATE SET {updates}"
            connection.execute(f"INSERT INTO {table} {names} VALUES ({', '.join(marks)}) {conflict}", bound)


def write_file(path: Path, tables: Tables) -> None:
    """Write a whole project, in place of any file of that name."""
    with replacing(path) as draft:
        _fill(draft, tables, path)


def create_file(path: Path, tables: Tables) -> None:
    """Write a whole project, but never over a file that another program has just made."""
    draft = draft_beside(path)
    try:
        _fill(draft, tables, path)
        try:
            os.link(draft, path)
        except OSError:  # it exists, or the drive has no links
            if path.exists():
                raise
            draft.replace(path)
    except OSError as error:
        raise write_error(path, error) from error
    finally:
        if draft.exists():
            draft.unlink()


def _fill(draft: Path, tables: Tables, path: Path) -> None:
    with _explained(path), closing(_connect(draft, "rwc")) as connection:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN")
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        for table, (key, values) in SCHEMA.items():
            columns = ", ".join(f"{name} {_SQL_TYPES[kind]}" for name, kind in {**key, **values}.items())
            connection.execute(f"CREATE TABLE {table} ({columns}, PRIMARY KEY ({', '.join(key)}))")
        write_changes(connection, all_rows(tables))
        connection.execute("COMMIT")


def _rows(connection: sqlite3.Connection, table: str) -> Iterator[tuple[Key, Row]]:
    key, values = SCHEMA[table]
    kinds = {**key, **values}
    for cells in connection.execute(f"SELECT {', '.join(kinds)} FROM {table}"):
        row = {name: cell for name, cell in zip(kinds, cells, strict=True) if cell is not None or name in key}
        if any(type(cell) is not kinds[name] for name, cell in row.items()):
            raise sqlite3.DatabaseError
        yield tuple(map(row.pop, key)), row


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    # Without "localhost", the server of a Windows network path would be taken for the URI's host.
    location = path.absolute().as_uri().removeprefix("file://")
    uri = f"file://localhost{location if location.startswith('/') else '//' + location}?mode={mode}"
    connection = sqlite3.connect(uri, uri=True, timeout=_WAIT_SECONDS, isolation_level=None)
    connection.text_factory = lambda text: text.decode(errors="surrogatepass")
    return connection


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise LockedError(f"{path} is locked by another program. Close that, or wait for it.") from error
        reasons = {
            sqlite3.SQLITE_FULL: "the disk is full",
            sqlite3.SQLITE_IOERR: "the disk is full or failing",
            sqlite3.SQLITE_READONLY: "it is write-protected, or has been moved",
            sqlite3.SQLITE_PERM: "it is write-protected",
            sqlite3.SQLITE_CANTOPEN: "it is missing, or its folder cannot be written to",
        }
        if code in reasons:
            raise SymbrowserError(
                f"Cannot use {path}: {reasons[code]}. Mend that, or save it elsewhere."
            ) from error
        raise DamagedError(path) from error
