"""Figures fit for a paper, for the window and the command. Dashes and marks keep them legible in grey."""

import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from math import ceil
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from symbrowser.core.arrays import Image
from symbrowser.core.files import EXPORT_MARK, StrPath, replacing
from symbrowser.core.report import Chart, Heat, Lines, Rankings

Panel = tuple[Image | str, str, bool | None]
"""A picture or a typed word, its caption, and whether it is a right answer."""

_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # names may hold dollar signs
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "savefig.dpi": 300,
    "svg.hashsalt": "symbrowser",
}
_STYLE_LOCK = threading.Lock()
_COLOURS = ("#0b3d91", "#d55e00", "#009e73", "#000000", "#cc79a7", "#56b4e9", "#8c6d1f")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^Dv<>PX*h"
_VERDICTS = {True: ("✓ ", "#16813d", "-"), False: ("✗ ", "#b3261e", "--"), None: ("", "#444444", "-")}
_PANELS_A_ROW = 8
_WIDTH = 6.5
"""Inches: a page's text block."""


def save_charts(path: StrPath, charts: Sequence[Chart], description: str) -> None:
    """A PDF gets a page for each chart; SVG and PNG stack them. `description` goes in the metadata."""
    with _styled(), replacing(path) as draft:
        if Path(path).suffix.lower() == ".pdf":
            with PdfPages(draft, metadata=_metadata(draft, description)) as pages:
                for chart in charts:
                    pages.savefig(_figure([chart]))
        else:
            _figure(charts).savefig(draft, metadata=_metadata(draft, description))


def chart_svg(chart: Chart) -> bytes:
    stream = io.BytesIO()
    with _styled():
        _figure([chart]).savefig(stream, format="svg", dpi=150, metadata={"Date": None})
    return stream.getvalue()


def save_ranking_figure(path: StrPath, query: Image, hits: Sequence[tuple[Image, str, bool | None]]) -> None:
    """Save a query and its hits, each with a caption and, where known, as right or wrong."""
    panels: list[Panel] = [(query, "Query", None), *hits]
    across = min(len(panels), _PANELS_A_ROW if _aspect(panels) > 0.6 else _PANELS_A_ROW // 2)
    rows = [panels[start : start + across] for start in range(0, len(panels), across)]
    with _styled(), replacing(path) as draft:
        figure = Figure((_WIDTH * min(1, across / 4), _panels_height(rows)), layout="constrained")
        _draw_panels(figure, rows)
        figure.savefig(draft, metadata=_metadata(draft, "A query and its best hits"))


def _metadata(path: Path, description: str) -> Any:
    suffix = path.suffix.lower()
    maker = "Software" if suffix == ".png" else "Creator"
    return {maker: EXPORT_MARK, "Subject" if suffix == ".pdf" else "Description": description}


@contextmanager
def _styled() -> Iterator[None]:
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE):  # the settings are the whole process's
        yield


def _figure(charts: Sequence[Chart]) -> Figure:
    heights = [_height(chart) for chart in charts]
    figure = Figure((_WIDTH, sum(heights)), layout="constrained")
    parts: Any = figure.subfigures(len(charts), height_ratios=heights, squeeze=False)
    for part, chart in zip(parts.flat, charts, strict=True):
        if isinstance(chart, Rankings):
            part.suptitle(_shown(chart.title, 90), fontsize=9)
            _draw_panels(part, _panels_of(chart))
            continue
        axes = part.subplots()
        axes.set(title=_shown(chart.title, 90), xlabel=chart.x_label, ylabel=chart.y_label)
        if isinstance(chart, Lines):
            _draw_lines(axes, chart)
        elif isinstance(chart, Heat):
            _draw_heat(axes, chart)
    return figure


def _height(chart: Chart) -> float:
    if isinstance(chart, Rankings):
        return _panels_height(_panels_of(chart)) + 0.3
    return min(1.6 + 0.28 * len(chart.rows), _WIDTH) if isinstance(chart, Heat) else 3.4


def _draw_lines(axes: Any, chart: Lines) -> None:
    styles = zip(chart.series.values(), cycle(_COLOURS), cycle(_DASHES), cycle(_MARKERS), strict=False)
    every = max(len(chart.x) // 10, 1)
    lines = [
        axes.plot(
            chart.x, y, color=colour, ls=dashes, marker=marker, markevery=every, ms=4, lw=1.2, clip_on=False
        )[0]
        for y, colour, dashes, marker in styles
    ]
    axes.set_ylim(0, chart.top)
    if every == 1:
        axes.set_xticks(chart.x, [f"{x:g}" for x in chart.x])
    axes.grid(color="0.9", linewidth=0.5)
    names = [_shown(name, 30) for name in chart.series]
    axes.legend(lines, names, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, handlelength=3)


def _draw_heat(axes: Any, chart: Heat) -> None:
    picture = axes.imshow(chart.values, cmap="Blues", aspect="auto", interpolation="none")
    axes.figure.colorbar(picture, ax=axes, fraction=0.04)
    size = min(8, 300 / len(chart.rows))
    turned = max(map(len, chart.columns)) * len(chart.columns) > 60
    columns, rows = ([_shown(name, 22) for name in names] for names in (chart.columns, chart.rows))
    axes.set_xticks(range(len(columns)), columns, fontsize=size, rotation=90 * turned)
    axes.set_yticks(range(len(rows)), rows, fontsize=size)
    if len(columns) <= 12:
        for (row, column), value in np.ndenumerate(chart.values):
            if value > 0:
                colour = "white" if picture.norm(value) > 0.55 else "black"
                axes.text(column, row, f"{value:.3f}", ha="center", va="center", color=colour, fontsize=7)


def _panels_of(chart: Rankings) -> list[list[Panel]]:
    return [
        [
            (strip.query if isinstance(strip.query, str) else strip.query.load(), strip.caption, None),
            *((item.load(), item.label or "", right) for item, right in strip.hits),
        ]
        for strip in chart.strips
    ]


def _aspect(panels: Sequence[Panel]) -> float:
    """The typical height over width, at most one."""
    ratios = [image.shape[0] / image.shape[1] for image, _, _ in panels if not isinstance(image, str)]
    return float(np.clip(np.median(ratios), 0.3, 1))


def _panels_height(rows: Sequence[Sequence[Panel]]) -> float:
    return len(rows) * (_WIDTH / max(len(rows[0]), 4) * _aspect(rows[0]) + 0.3)


def _draw_panels(figure: Any, rows: Sequence[Sequence[Panel]]) -> None:
    grid = figure.add_gridspec(len(rows), len(rows[0]))
    shape, room = _aspect(rows[0]), 125 // max(len(rows[0]), 4)
    for row, panels in enumerate(rows):
        for column, (image, caption, right) in enumerate(panels):
            sign, colour, dashes = _VERDICTS[right]
            axes = figure.add_subplot(grid[row, column], xticks=[], yticks=[], box_aspect=shape)
            if isinstance(image, str):
                axes.text(0.5, 0.5, _shown(image, room), ha="center", va="center", fontsize=7)
            else:
                height, width = image.shape[:2]
                half = 0.54 * max(width, height / shape)
                axes.imshow(image, cmap="gray", vmin=0, vmax=255)
                axes.set_xlim(width / 2 - half, width / 2 + half)
                axes.set_ylim(height / 2 + half * shape, height / 2 - half * shape)
            lines = [_shown(line, room) for line in (sign + caption).split("\n")]
            axes.set_xlabel("\n".join(lines), color=colour, fontsize=6, labelpad=2)
            axes.spines[:].set(visible=True, color=colour, linestyle=dashes, linewidth=0.8)


def _shown(text: str, room: int) -> str:
    text = text.encode(errors="replace").decode()
    return text if len(text) <= room else f"{text[: ceil(room / 2) - 1]}…{text[-(room // 2) :]}"
