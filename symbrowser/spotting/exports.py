"""Writes hits for use elsewhere: a table, crops, COCO annotations, or the pages marked up."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from symbrowser.core.arrays import Image
from symbrowser.core.errors import UsageError
from symbrowser.core.files import StrPath, replacing, save_csv
from symbrowser.core.progress import SILENT, Progress
from symbrowser.retrieval.export import save_crops
from symbrowser.spotting.counting import Mark
from symbrowser.spotting.index import PageIndex
from symbrowser.spotting.markup import save_marked_pages

COLUMNS = ("name", "rank", "page", "x", "y", "width", "height", "score", "status", "counted")

Writer = Callable[[Path, PageIndex, Sequence[Mark], Progress], None]


def export_marks(path: StrPath, index: PageIndex, marks: Sequence[Mark], progress: Progress = SILENT) -> None:
    """Write hits in the format that the path's suffix names. Only the table holds those that do not count."""
    writer_for(Path(path))(Path(path), index, marks, progress)


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"Cannot export to {path.name}: end its name with {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()][1]


def _save_table(path: Path, index: PageIndex, marks: Sequence[Mark], progress: Progress) -> None:
    def row(mark: Mark) -> tuple[object, ...]:
        spot, counted = mark.spot, "yes" if mark.counted else "no"
        return mark.name, spot.rank, spot.page, *spot.box, round(spot.score, 6), mark.status, counted

    save_csv(path, COLUMNS, map(row, marks))


def _save_crops(path: Path, index: PageIndex, marks: Sequence[Mark], progress: Progress) -> None:
    counted = [mark for mark in marks if mark.counted]

    def crops() -> Iterator[tuple[str, Image]]:
        for number, mark in enumerate(counted, 1):
            progress("Saving crops", number, len(counted))
            yield f"{number:04} {mark.name} {PurePosixPath(mark.spot.page).name}", index.crop(mark.spot)

    save_crops(path, crops())


def _save_coco(path: Path, index: PageIndex, marks: Sequence[Mark], progress: Progress) -> None:
    categories = {name: number for number, name in enumerate(dict.fromkeys(mark.name for mark in marks), 1)}
    images = []
    for position, page in enumerate(index.pages):
        progress("Listing pages", position, len(index.pages))
        width, height = index.store.size(position)
        images.append({"id": position + 1, "file_name": page.name, "width": width, "height": height})
    annotations = [
        {
            "id": number,
            "image_id": mark.spot.position + 1,
            "category_id": categories[mark.name],
            "bbox": mark.spot.box,
            "area": mark.spot.box.width * mark.spot.box.height,
            "iscrowd": 0,
            "score": round(mark.spot.score, 6),
            "attributes": {"status": mark.status},
        }
        for number, mark in enumerate((mark for mark in marks if mark.counted), 1)
    ]
    listed = [{"id": number, "name": name} for name, number in categories.items()]
    with replacing(path) as draft:
        draft.write_text(
            json.dumps({"images": images, "categories": listed, "annotations": annotations}), "ascii"
        )


FORMATS: dict[str, tuple[str, Writer]] = {
    ".csv": ("Table of hits", _save_table),
    ".zip": ("Crops", _save_crops),
    ".json": ("COCO annotations", _save_coco),
    ".pdf": ("Marked-up pages", save_marked_pages),
}
