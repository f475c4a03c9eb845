"""The SQLite file for what users make. It is outside both the collection and the cache."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from symbrowser.core.errors import SymbrowserError
from symbrowser.core.files import data_folder

FORMAT_VERSION = 1


@contextmanager
def transaction(schema: str) -> Iterator[sqlite3.Connection]:
    """Yield a connection whose changes are saved whole on leaving, or not at all.

    `schema` holds the caller's `CREATE TABLE IF NOT EXISTS` statements.
    """
    path = data_folder() / "verdicts.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise SymbrowserError(f"{path} is from a newer symbrowser. Upgrade to use your verdicts.")
            if version == 0:
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            connection.executescript(schema)
            with connection:
                yield connection
    except (sqlite3.DatabaseError, OSError) as error:
        remedy = "Free some space or, if the file is damaged, move it aside."
        raise SymbrowserError(f"Cannot use {path}: {error}. {remedy}") from error
