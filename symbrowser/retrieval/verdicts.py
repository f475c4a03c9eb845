"""Users' verdicts on hits and their names for images, stored by digest so that they follow the pixels."""

from collections.abc import Iterable, Mapping

from symbrowser.retrieval.database import transaction

_SCHEMA = """
CREATE TABLE IF NOT EXISTS verdicts (
    query INTEGER, image INTEGER, accepted INTEGER NOT NULL, PRIMARY KEY (query, image)
);
CREATE TABLE IF NOT EXISTS names (image INTEGER PRIMARY KEY, name TEXT NOT NULL);
"""


def load_verdicts(query: int) -> dict[int, bool]:
    """Return the verdicts given on the hits of the query with this digest."""
    with transaction(_SCHEMA) as database:
        rows = database.execute("SELECT image, accepted FROM verdicts WHERE query = ?", (query,))
        return {image: bool(accepted) for image, accepted in rows}


def save_verdicts(query: int, verdicts: Mapping[int, bool | None]) -> None:
    """Store verdicts; None withdraws one."""
    with transaction(_SCHEMA) as database:
        for image, accepted in verdicts.items():
            if accepted is None:
                database.execute("DELETE FROM verdicts WHERE query = ? AND image = ?", (query, image))
            else:
                database.execute("REPLACE INTO verdicts VALUES (?, ?, ?)", (query, image, accepted))


def load_names() -> dict[int, str]:
    with transaction(_SCHEMA) as database:
        return dict(database.execute("SELECT image, name FROM names"))


def save_names(names: Mapping[int, str | None]) -> None:
    """Store names; None withdraws one."""
    with transaction(_SCHEMA) as database:
        for image, name in names.items():
            if name is None:
                database.execute("DELETE FROM names WHERE image = ?", (image,))
            else:
                database.execute("REPLACE INTO names VALUES (?, ?)", (image, name))


def forget(images: Iterable[int]) -> None:
    """Delete every verdict on these images, and their names."""
    rows = [(image,) for image in images]
    with transaction(_SCHEMA) as database:
        database.executemany("DELETE FROM verdicts WHERE image = ?", rows)
        database.executemany("DELETE FROM names WHERE image = ?", rows)
