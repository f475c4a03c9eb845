"""Writes hits, among cut-outs or on pages, in the format that a file's suffix names."""

import json
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from symbrowser.core.arrays import Image
from symbrowser.core.files import EXPORT_MARK, StrPath, ending_of, replacing, save_csv
from symbrowser.core.progress import SILENT, Progress
from symbrowser.export.concordance import add_concordance, save_concordance
from symbrowser.export.marked_pages import save_marked_pages
from symbrowser.export.page_xml import save_page_xml
from symbrowser.export.targets import check_target
from symbrowser.indexing.page_store import to_png
from symbrowser.search.pages import PageSearcher
from symbrowser.search.review import Hit
from symbrowser.search.searcher import Searcher

COLUMNS = (
    *("name", "rank", "page", "x", "y", "width", "height", "score", "status", "counted"),
    *("ask", "label", "note", "sheet", "line", "text"),
)
_LONGEST_STEM = 80
_HITS_IN_A_FIGURE = 10


@dataclass(frozen=True)
class Results:
    """What is exported."""

    searcher: Searcher
    hits: Sequence[Hit]
    questions: Sequence[Hit] = ()
    """Those of the hits that are worth a verdict, the most useful first."""
    query: Image | None = None
    """For a figure."""
    right: Mapping[int, bool | None] = field(default_factory=dict)
    """By rank, whether the truth agrees with a hit."""
    names: Sequence[str] = ()
    """What was looked for, whether or not it was found."""

    @property
    def counted(self) -> list[Hit]:
        return [hit for hit in self.hits if hit.counted]

    @property
    def written_pages(self) -> PageSearcher | None:
        is_written = isinstance(self.searcher, PageSearcher) and self.searcher.kind == "words"
        return self.searcher if is_written else None  # type: ignore[return-value]

    @property
    def formats(self) -> "dict[str, Format]":
        searcher = self.searcher
        return formats_for(
            pages=searcher.holds_pages, words=searcher.kind == "words", figure=self.query is not None
        )


def export_marks(path: StrPath, index: Searcher, marks: Sequence[Hit], progress: Progress = SILENT) -> None:
    """Write hits to a file, whole or not at all.

    Args:
        path: Its suffix chooses a table (.csv), crops (.zip), COCO annotations (.json), or the pages marked
            up (.pdf); for words on pages, also a concordance (.html) or PAGE XML (.page.zip).
            Only the table holds the hits that do not count.
        index: The pages or cut-outs that the hits are from.
        marks: From `search`, or a count's `marks` or `hits`.
        progress: Hears of each step, and may cancel.

    Raises:
        SymbrowserError: If the file cannot be written, or is one of the collection's own.
    """
    export_results(Path(path), Results(index, marks), progress)


def export_results(path: Path, results: Results, progress: Progress = SILENT) -> None:
    check_target(path, results.formats, [results.searcher.collection.path])
    results.formats[ending_of(path, results.formats) or ""].write(path, results, progress)


def save_labels(path: Path, searcher: Searcher, names: Mapping[int, str]) -> None:
    """Write the named cut-outs as a label file, which a collection can use as its `labels.csv`."""
    named = zip(searcher.items, map(names.get, searcher.manifest.page_ids.tolist()), strict=True)
    save_csv(path, ("file", "label"), ((item.name, name) for item, name in named if name))


def _save_table(path: Path, results: Results, progress: Progress) -> None:
    asked: Counter[str] = Counter()
    turns, searcher, pages = {}, results.searcher, results.written_pages
    for hit in results.questions:
        asked[hit.name] += 1
        turns[hit.name, hit.position, hit.region] = asked[hit.name]

    def row(hit: Hit) -> tuple[object, ...]:
        place = (hit.name, hit.rank or None, hit.page, *(hit.box or (None,) * 4))
        outcome = (round(hit.score, 6), hit.status.value, "yes" if hit.counted else "no")
        label = hit.item.label if hit.box is None else None
        sheet = searcher.label_of(hit.position) if isinstance(searcher, PageSearcher) else None
        line = pages.context(hit.position, hit.box) if pages and hit.box else None
        turn = turns.pop((hit.name, hit.position, hit.region), None)
        return *place, *outcome, turn, label, hit.note, sheet, line and line.number, line and line.text

    save_csv(path, COLUMNS, map(row, results.hits))


def _save_crops(path: Path, results: Results, progress: Progress) -> None:
    hits = results.counted
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.comment = EXPORT_MARK.encode()
        for number, hit in enumerate(hits, 1):
            progress("Saving crops", number, len(hits))
            name = re.sub(r"[^\w-]+", "_", f"{number:04} {hit.name} {PurePosixPath(hit.page).name}")
            crop = results.searcher.picture(hit.position, hit.box).load()
            archive.writestr(f"{name[:_LONGEST_STEM]}.png", to_png(crop).tobytes())
        if pages := results.written_pages:
            add_concordance(archive, pages, hits, progress)


def _save_coco(path: Path, results: Results, progress: Progress) -> None:
    hits, manifest = results.counted, results.searcher.manifest
    categories = {name: number for number, name in enumerate(dict.fromkeys(hit.name for hit in hits), 1)}
    sizes = manifest.records["size"].tolist()
    images = [
        {"id": number, "file_name": item.name, "width": width, "height": height}
        for number, (item, (width, height)) in enumerate(zip(manifest.items, sizes, strict=True), 1)
    ]
    boxes = [hit.box or (0, 0, *sizes[hit.position]) for hit in hits]
    annotations = [
        {
            "id": number,
            "image_id": hit.position + 1,
            "category_id": categories[hit.name],
            "bbox": box,
            "area": box[2] * box[3],
            "iscrowd": 0,
            "score": round(hit.score, 6),
            "attributes": {"status": hit.status.value},
        }
        for number, (hit, box) in enumerate(zip(hits, boxes, strict=True), 1)
    ]
    listed = [{"id": number, "name": name} for name, number in categories.items()]
    document = {
        "info": {"description": EXPORT_MARK},
        "images": images,
        "categories": listed,
        "annotations": annotations,
    }
    with replacing(path) as draft:
        draft.write_text(json.dumps(document), "ascii")


def _save_pages(path: Path, results: Results, progress: Progress) -> None:
    assert isinstance(results.searcher, PageSearcher)
    save_marked_pages(path, results.searcher.store, results.counted, progress)


def _save_concordance(path: Path, results: Results, progress: Progress) -> None:
    assert results.written_pages is not None
    save_concordance(path, results.written_pages, results.counted, results.names, progress)


def _save_page_xml(path: Path, results: Results, progress: Progress) -> None:
    assert results.written_pages is not None
    save_page_xml(path, results.written_pages, results.counted, progress)


def _save_figure(path: Path, results: Results, progress: Progress) -> None:
    from symbrowser.export.figures import save_ranking_figure

    assert results.query is not None
    panels = [
        (
            results.searcher.picture(hit.position, hit.box).load(),
            f"{hit.rank}: {hit.score:.2f}",
            results.right.get(hit.rank),
        )
        for hit in results.hits[:_HITS_IN_A_FIGURE]
    ]
    save_ranking_figure(path, results.query, panels)


class Format(NamedTuple):
    title: str
    write: Callable[[Path, Results, Progress], None]


def formats_for(*, pages: bool, words: bool, figure: bool) -> dict[str, Format]:
    """The one table from suffix to writer. A `figure` needs the hits of a single query."""
    formats = {
        ".csv": Format("Table of hits", _save_table),
        ".zip": Format("Crops", _save_crops),
        ".json": Format("COCO annotations", _save_coco),
    }
    if pages and words:
        formats[".zip"] = Format("Crops, and a concordance as CSV with snippets", _save_crops)
        formats = {".html": Format("Concordance", _save_concordance), **formats}
        formats[".page.zip"] = Format("PAGE XML of the confirmed words", _save_page_xml)
        formats[".xml"] = Format("PAGE XML, for one page", _save_page_xml)
    for suffix in (".pdf", ".svg", ".png") if figure else ():
        formats[suffix] = Format(f"Figure as {suffix[1:].upper()}", _save_figure)
    return formats | ({".pdf": Format("Marked-up pages", _save_pages)} if pages else {})
