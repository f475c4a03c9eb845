"""The tables of a project, in memory and on disk. `resources/help/storage.md` describes the format."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"SYMB")

Key = tuple[Any, ...]
Row = Mapping[str, Any]
"""The columns that are not part of the key, less those that are NULL."""
Tables = Mapping[str, Mapping[Key, Row]]
"""Never changed in place, so any thread may read them, and an unchanged table is the same object."""


class Columns(NamedTuple):
    key: Mapping[str, type]
    values: Mapping[str, type]


_REGION = dict.fromkeys(("page", "x", "y", "width", "height"), int)
SCHEMA = {
    "settings": Columns({"name": str}, {"value": str}),
    "files": Columns({"role": str}, {"name": str, "content": bytes}),
    "pages": Columns({"page": int}, {"name": str, "width": int, "height": int, "look": bytes}),
    "searches": Columns(
        {"search": int},
        {"text": str, "name": str, "note": str}
        | {"rotation": int, "mirror": int, "smallest": float, "largest": float}
        | {"threshold": float, "threshold_method": str, "legend_file": str, "released_key": int},
    ),
    "examples": Columns({"search": int, "example": int}, {"title": str, "png": bytes, **_REGION}),
    "verdicts": Columns({"search": int, **_REGION}, {"accepted": int}),
    "regions": Columns(_REGION, {"name": str, "note": str}),
}
EMPTY: Tables = {table: {} for table in SCHEMA}


class Change(NamedTuple):
    """Sets some columns of one row, making the row if need be, or with no `values` deletes it.

    Other rows and columns are left alone, which is why two programs can work on one project.
    """

    table: str
    key: Key
    values: Row | None = None


def changed(tables: Tables, changes: Iterable[Change]) -> Tables:
    copies: dict[str, dict[Key, Row]] = {}
    for table, key, values in changes:
        if table not in copies:
            copies[table] = dict(tables[table])
        if values is None:
            copies[table].pop(key, None)
        else:
            merged = {**copies[table].get(key, {}), **values}
            copies[table][key] = {column: value for column, value in merged.items() if value is not None}
    return {**tables, **copies}


def all_rows(tables: Tables) -> list[Change]:
    return [Change(table, key, row) for table, rows in tables.items() for key, row in rows.items()]
