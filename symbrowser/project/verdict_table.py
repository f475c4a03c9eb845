"""Verdicts given as a table: name, page, x, y, width, height, status. An exported table of hits is one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from symbrowser.collection.annotations.csv_boxes import AXES, PLACE_HEADINGS, SIZE_HEADINGS, check_separators
from symbrowser.collection.annotations.marks import numbers
from symbrowser.collection.documents import DocumentError
from symbrowser.collection.listing import File
from symbrowser.collection.references import ImageFinder
from symbrowser.collection.tables import CsvTable, clean_text
from symbrowser.core.geometry import Box, same_box
from symbrowser.project.project import Project
from symbrowser.search.model import Region, Search
from symbrowser.search.review import Status

_HEADINGS = {
    "name": ("name", "query", "symbol", "word"),
    "page": ("page", "item", "image", "file", "filename"),
    "status": ("status", "verdict"),
}
_BOX_HEADINGS = {"x": PLACE_HEADINGS["x"], "y": PLACE_HEADINGS["y"], **SIZE_HEADINGS}
_VERDICTS = {
    **dict.fromkeys(("accepted", "accept", "added"), True),
    **dict.fromkeys(("rejected", "reject"), False),
    "withdrawn": None,
}


class StatedVerdict(NamedTuple):
    line: int
    name: str
    page: str
    box: Box | None
    accepted: bool | None


def read_verdicts(path: Path) -> list[StatedVerdict]:
    """Rows whose status is one that the program gave, or is empty, hold no verdict."""
    file = File.at(path)
    table = CsvTable.read(file)
    found = table.rows(_HEADINGS | _BOX_HEADINGS) or table.rows(_HEADINGS)
    if found is None:
        raise DocumentError(file, "a column is missing", "Head them name, page, x, y, width, height, status")
    judged = []
    for line, row in found:
        status = " ".join(row["status"].casefold().split())
        if status in _VERDICTS:
            judged.append((line, row | {"status": status}))
        elif status not in ("", *Status):
            raise DocumentError(file, f"{row['status']!r} is no status", "Write accepted or rejected", line)
    check_separators(file, [(line, row) for line, row in judged if "x" in row])
    return [
        StatedVerdict(line, row["name"], row["page"], _box(row, file, line), _VERDICTS[row["status"]])
        for line, row in judged
    ]


def apply_verdicts(
    project: Project,
    path: Path,
    verdicts: Sequence[StatedVerdict],
    named: Sequence[tuple[str, Search]],
    pages: bool,
) -> None:
    """Give each verdict to the searches of its name. Nothing is applied unless every row can be."""
    file, manifest = File.at(path), project.manifest
    finder = ImageFinder(manifest.position_by_name)
    by_search: dict[int, dict[Region, bool | None]] = defaultdict(dict)
    for line, name, page, box, accepted in verdicts:
        searches = [it for own, it in named if clean_text(own) == name]
        if not searches and len({own for own, _ in named if own.casefold() == name.casefold()}) == 1:
            searches = [it for own, it in named if own.casefold() == name.casefold()]
        if not searches:
            names = list(dict.fromkeys(own for own, _ in named))
            nearest = get_close_matches(name, names, n=1, cutoff=0)
            advice = f"The nearest name is {nearest[0]!r}" if nearest else "Add it to the legend"
            raise DocumentError(file, f"nothing is called {name!r}", advice, line)
        found = page if page in manifest.position_by_name else finder.find(page, file)
        if found is None:
            raise DocumentError(file, f"the collection has no {page!r}", line=line)
        position = manifest.position_by_name[found]
        if pages and not _is_on(box, manifest.records["size"][position].tolist()):
            raise DocumentError(
                file, f"it has no box on {found}", "Give x, y, width and height in pixels", line
            )
        region = Region(int(manifest.page_ids[position]), box if pages else None)
        for search in searches:
            given = by_search[search.id]
            given |= dict.fromkeys(_overlapping(region, {**project.latest(search).verdicts, **given}))
            given[region] = accepted
    for search in {search.id: search for _, search in named if search.id in by_search}.values():
        project.judge(search, by_search[search.id])


def _box(row: Mapping[str, str], file: File, line: int) -> Box | None:
    if not any(row.get(axis) for axis in AXES):
        return None
    return Box(*map(round, numbers([row[axis].replace(",", ".") for axis in AXES], file, line)))


def _is_on(box: Box | None, size: Sequence[int]) -> bool:
    return (
        box is not None
        and min(box[2:]) > 0
        and -box.width < box.x < size[0]
        and -box.height < box.y < size[1]
    )


def _overlapping(region: Region, others: Mapping[Region, object]) -> list[Region]:
    """Return the earlier verdicts on the same hit, which a new one replaces."""
    beside = (other for other in others if other.page_id == region.page_id)
    return [it for it in beside if region.box and it.box and same_box(region.box, [it.box]) is not None]
