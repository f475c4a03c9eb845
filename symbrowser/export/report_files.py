"""Writes a report in the format that a file's suffix names."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from html import escape
from pathlib import Path
from statistics import stdev
from typing import Any

from symbrowser.core.files import EXPORT_MARK, replacing, save_csv
from symbrowser.core.progress import SILENT, Progress
from symbrowser.core.report import Cell, Lines, Ranking, Report, Table
from symbrowser.export.trec import trec_lines

FIGURE_FORMATS = {".pdf": "PDF figure", ".svg": "SVG figure", ".png": "PNG figure"}
REPORT_FORMATS = {
    ".html": "Whole report",
    ".csv": "CSV tables",
    ".json": "JSON tables",
    ".tex": "LaTeX tables",
}
REPORT_FORMATS |= FIGURE_FORMATS
TREC_FORMATS = {".run": "TREC run", ".qrels": "TREC relevance judgements"}
CSV_HEADER = ("table", "row", "column", "mean", "deviation", "repeats", "best", "text")

_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at the start of a row, these two would be read as part of the line break
    "*": "{*}",
    "×": r"$\times$",
}
_PAGE_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 60em; margin: 2em auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2em .8em; text-align: left; border-bottom: 1px solid #d9dee6 }
img { width: 100%; max-width: 50em; margin-top: 2em }
dt { font-weight: bold } dd { font-family: monospace; overflow-wrap: anywhere }
"""


def export_report(
    path: Path, report: Report, rankings: Iterable[Ranking] = (), progress: Progress = SILENT
) -> None:
    """Only the TREC formats go through the `rankings`."""
    suffix = path.suffix.lower()
    if suffix == ".csv":
        save_csv(path, CSV_HEADER, csv_rows(report))
    elif suffix in FIGURE_FORMATS:
        from symbrowser.export.figures import save_charts

        record = "; ".join(f"{name}: {text}" for name, text in report.record.lines().items())
        save_charts(path, report.charts, record.encode(errors="replace").decode())
    elif suffix in TREC_FORMATS:
        _save_text(path, trec_lines(rankings, qrels=suffix == ".qrels", progress=progress))
    elif suffix == ".json":
        _save_text(path, [json.dumps(as_json(report), ensure_ascii=False, indent=2), "\n"])
    else:
        lines = _latex(report) if suffix == ".tex" else _html(report, progress)
        _save_text(path, (line + "\n" for line in lines))


def csv_rows(report: Report) -> Iterator[tuple[object, ...]]:
    """Yield a row for each entry, and then the notes and the record in the column of text."""
    for table in report.tables:
        for row, cells in zip(table.rows, table.cells, strict=True):
            for column, cell in zip(table.columns, cells, strict=True):
                deviation = stdev(cell.samples) if len(cell.samples) > 1 else None
                yield table.title, row, column, cell.mean, deviation, len(cell.samples), cell.best, cell.text
    for name, text in [*(("Note", note) for note in report.notes), *report.record.lines().items()]:
        yield "Record", name, *[None] * 5, text


def as_json(report: Report) -> dict[str, Any]:
    def entry(cell: Cell) -> dict[str, Any]:
        return {"mean": cell.mean, "samples": cell.samples, "best": cell.best, "mark": cell.mark}

    def listed(values: Any) -> list[float | None]:
        return [round(value, 6) if value == value else None for value in values.tolist()]

    tables = {
        table.title: {
            row: dict(zip(table.columns, map(entry, cells), strict=True))
            for row, cells in zip(table.rows, table.cells, strict=True)
        }
        for table in report.tables
    }
    curves = {
        chart.title: {"x": listed(chart.x), "y": {name: listed(y) for name, y in chart.series.items()}}
        for chart in report.charts
        if isinstance(chart, Lines)
    }
    header = {
        "format": 1,
        "creator": EXPORT_MARK,
        "title": report.title,
        **asdict(report.record),
        "notes": report.notes,
    }
    return header | {"tables": tables, "curves": curves}


def _save_text(path: Path, pieces: Iterable[str]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.writelines(pieces)


def _latex(report: Report) -> Iterator[str]:
    """Plain tables that need no package."""

    def text(raw: str) -> str:
        return re.sub(r"\s+", " ", raw).translate(str.maketrans(_LATEX))

    for name, line in report.record.lines().items():
        yield re.sub(r"\s+", " ", f"% {name}: {line}")
    for table in report.tables:
        yield from ("", r"\begin{table}", r"\centering")
        yield rf"\caption{{{text(' '.join([f'{report.title}: {table.title}.', *report.notes]))}}}"
        yield rf"\begin{{tabular}}{{{'l' * (len(table.columns) + 1)}}}\hline"
        yield " & ".join(map(text, [table.corner, *table.columns])) + r" \\ \hline"
        for row, cells in zip(table.rows, table.cells, strict=True):
            entries = (rf"\textbf{{{cell.text}}}" if cell.best else cell.text for cell in cells)
            yield " & ".join([text(row), *entries]) + r" \\"
        yield from (r"\hline\end{tabular}", r"\end{table}")


def _html(report: Report, progress: Progress) -> Iterator[str]:
    """One page that needs no other file. Tables longer than a screen follow the pictures."""
    from symbrowser.export.figures import chart_svg

    yield f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(report.title)}</title>'
    yield f"<style>{_PAGE_STYLE}</style><h1>{escape(report.title)}</h1>"
    yield f"<p>{escape(' '.join(report.notes))}</p>"
    yield from (_html_table(table) for table in report.tables if len(table.rows) <= 20)
    for number, chart in enumerate(report.charts):
        progress("Exporting", number, len(report.charts))
        picture = base64.b64encode(chart_svg(chart)).decode()
        yield f'<img alt="{escape(chart.title)}" src="data:image/svg+xml;base64,{picture}">'
    yield from (_html_table(table) for table in report.tables if len(table.rows) > 20)
    yield "<h2>To reproduce</h2><dl>"
    yield from (
        f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in report.record.lines().items()
    )
    yield "</dl></html>"


def _html_table(table: Table) -> str:
    lines = ["".join(f"<th>{escape(name)}</th>" for name in (table.corner, *table.columns))]
    for row, cells in zip(table.rows, table.cells, strict=True):
        entries = (f"<td><b>{cell.text}</b></td>" if cell.best else f"<td>{cell.text}</td>" for cell in cells)
        lines.append(f"<td>{escape(row)}</td>{''.join(entries)}")
    return f"<h2>{escape(table.title)}</h2><table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
