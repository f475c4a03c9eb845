"""A concordance: every hit in its line, in page order, with a snippet in the page's own colours."""

import base64
import io
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from symbrowser.collection.decoding.frames import Frame
from symbrowser.core.arrays import Array
from symbrowser.core.files import EXPORT_MARK, replacing, write_csv
from symbrowser.core.geometry import Box, enclosing, in_reading_order
from symbrowser.core.progress import Progress
from symbrowser.search.pages import Context, PageSearcher
from symbrowser.search.review import Hit

_COLUMNS = (
    "word",
    "sheet",
    "line",
    "text",
    "snippet",
    "note",
    "status",
    "score",
    "page",
    "x",
    "y",
    "width",
    "height",
)
_LONGEST_SNIPPET = 1400
_HIGHLIGHT = np.array([1, 0.93, 0.55])
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330 }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .55rem .7rem; border-bottom: 1px solid #d9dee7 }
th, small, h2 span, .read { color: #5b6577 }
h2 span { font-weight: normal; font-size: 1rem }
img { display: block; max-width: 100%; max-height: 6rem; margin-bottom: .2rem }
.read { font-style: italic }
tr { break-inside: avoid }
"""


@dataclass(frozen=True)
class _Entry:
    hit: Hit
    sheet: str
    line: Context
    snippet: bytes


def save_concordance(
    path: Path, pages: PageSearcher, hits: Sequence[Hit], names: Sequence[str], progress: Progress
) -> None:
    """Write one web page that holds its pictures. `names` with no hit are listed as not found."""
    by_name: dict[str, list[_Entry]] = {name: [] for name in names}
    for entry in _entries(pages, hits, progress):
        by_name.setdefault(entry.hit.name, []).append(entry)
    title = escape(f"Concordance of {pages.collection.path.name}")
    parts = [
        '<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8">',
        f'<meta name="generator" content="{EXPORT_MARK}">',
        f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>",
        "<p><small>Text in italics is the program's own reading, and has mistakes.</small></p>",
    ]
    for name, entries in by_name.items():
        count = f"{len(entries):,} found" if entries else "not found"
        parts.append(f"<h2>{escape(name)} <span>{count}</span></h2>")
        if entries:
            parts += [
                "<table><tr><th>Page<th>Line<th>In its line<th>Status<th>Note",
                *map(_row, entries),
                "</table>",
            ]
    with replacing(path) as draft:
        draft.write_text("\n".join(parts), "utf-8", "replace")


def add_concordance(
    archive: zipfile.ZipFile, pages: PageSearcher, hits: Sequence[Hit], progress: Progress
) -> None:
    """Add the table, and the snippets that it names."""
    rows, table = [], io.StringIO()
    for number, entry in enumerate(_entries(pages, hits, progress), 1):
        hit, file = entry.hit, f"snippets/{number:04}.jpg"
        archive.writestr(file, entry.snippet)
        line = (entry.sheet, entry.line.number, entry.line.text, file)
        rows.append(
            (hit.name, *line, hit.note, hit.status.value, round(hit.score, 6), hit.page, *(hit.box or ()))
        )
    write_csv(table, _COLUMNS, rows)
    archive.writestr("concordance.csv", table.getvalue().encode("utf-8-sig", "replace"))


def _entries(pages: PageSearcher, hits: Sequence[Hit], progress: Progress) -> Iterator[_Entry]:
    order = in_reading_order(np.array([hit.position for hit in hits]), np.array([hit.box for hit in hits]))
    done = 0
    for position, own in groupby((hits[number] for number in order), key=lambda hit: hit.position):
        source = pages.items[position].source
        assert isinstance(source, Frame)
        colours = source.colours()
        for hit in own:
            progress("Making the concordance", done := done + 1, len(hits))
            assert hit.box is not None
            line = pages.context(position, hit.box)
            yield _Entry(hit, pages.label_of(position), line, _snippet(colours, line, hit.box))


def _snippet(colours: Array, line: Context, box: Box) -> bytes:
    around = enclosing([line.box, box])
    left, top = max(around.x, 0), max(around.y, 0)
    pixels = around.crop(colours).copy()
    marked = Box(box.x - left, box.y - top, box.width, box.height).crop(pixels)
    marked[:] = marked * _HIGHLIGHT
    pixels = np.ascontiguousarray(np.rot90(pixels, line.turns)[..., ::-1])
    size = np.maximum(np.array(pixels.shape[1::-1]) * min(1, _LONGEST_SNIPPET / pixels.shape[1]), 1).astype(
        int
    )
    pixels = cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def _row(entry: _Entry) -> str:
    hit, line = entry.hit, entry.line
    source = f"data:image/jpeg;base64,{base64.b64encode(entry.snippet).decode()}"
    picture = f'<img alt="{escape(hit.name)}" src="{source}">'
    text = f'<span class="{"given" if line.is_given else "read"}">{escape(line.text)}</span>'
    status = "confirmed" if hit.is_confirmed else f"unchecked, {hit.score:.2f}"
    return "<tr>" + "".join(
        f"<td>{cell}"
        for cell in (escape(entry.sheet), line.number or "", picture + text, status, escape(hit.note))
    )
