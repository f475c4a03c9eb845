"""What the tour says and does. A script yields once for each tick that it waits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QPointF

if TYPE_CHECKING:
    from symbrowser.gui.evaluate.evaluate_view import EvaluateView
    from symbrowser.gui.search.search_view import SearchView

Script = Iterator[None]

_EXAMPLE_CLASS = "transformer"
_DIODE = (
    ((0.1, 0.5), (0.35, 0.51)),
    ((0.35, 0.29), (0.34, 0.72), (0.65, 0.5), (0.35, 0.29)),
    ((0.66, 0.29), (0.65, 0.72)),
    ((0.66, 0.5), (0.9, 0.49)),
)
"""Strokes, as shares of the sketch pad."""


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    sample: str
    view: str
    script: Callable[[Any], Script]
    """Given the view."""


def _pause(ticks: int) -> Script:
    for _ in range(ticks):
        yield


def _answered(view: "SearchView") -> Script:
    while view.controller.busy:
        yield


def _query(view: "SearchView") -> Script:
    assert view.session.collection is not None
    items = view.session.collection.items
    view.hits.map_switch.setChecked(False)
    view.query.use_tool(None)
    view.inspector.show_subject("Query")
    view.controller.ask_item(next((item for item in items if item.label == _EXAMPLE_CLASS), items[0]))
    yield from _answered(view)


def _sketch(view: "SearchView") -> Script:
    view.new_sketch()
    pad = view.query.pad
    size = pad.blank().shape[::-1]
    for stroke in _DIODE:
        try:
            for start, end in pairwise(np.multiply(stroke, size)):
                for x, y in np.linspace(start, end, 8):
                    pad.stroke_to(QPointF(x, y))
                    yield
        finally:  # the next step may begin in mid-stroke
            pad.end_stroke()
        yield from _pause(20)


def _degrade(view: "SearchView") -> Script:
    yield from _query(view)
    for name, target in (("angle", 135), ("scale", 70), ("distortion", 40), ("noise", 30)):
        slider = view.query.sliders.by_name[name]
        for value in np.linspace(slider.value(), target, 40):
            slider.setValue(round(value))
            yield
        yield from _pause(10)


def _explain(view: "SearchView") -> Script:
    yield from _query(view)
    view.inspector.show_subject("Why it matches")


def _map(view: "SearchView") -> Script:
    yield from _query(view)
    view.hits.map_switch.setChecked(True)


def _compare(view: "EvaluateView") -> Script:
    if "scip-ksvd" not in view.scores.request.also:
        view.scores.toggle_method("scip-ksvd")
    yield


def _look(_: object) -> Script:
    yield


def _type_a_word(view: "SearchView") -> Script:
    word = max(view.session.classes[:12], key=len)
    view.hits.map_switch.setChecked(False)
    view.inspector.show_subject("Why it matches")
    yield from _answered(view)
    for length in range(len(word) + 1):
        view.query.word.setText(word[:length])
        yield from _pause(5)
    view.controller.ask_text(word)


def _box(view: "SearchView") -> Script:
    if (searcher := view.session.searcher) and view.session.truth:
        page, box, _ = view.session.truth[0]
        view.controller.cursor.turn_to(searcher.manifest.position_by_name[page])
        view.controller.ask_box(view.controller.cursor.page, box)
    yield from _answered(view)


STEPS = (
    Step(
        "Search by example",
        "Click any symbol and the whole collection is ranked by how alike it looks. No labels are used to "
        "rank; the ticks and crosses only check the answer.",
        "symbols",
        "Search",
        _query,
    ),
    Step(
        "Or just draw it",
        "The results follow each stroke. Try it: Ctrl+N gives you a clean pad.",
        "symbols",
        "Search",
        _sketch,
    ),
    Step(
        "Turn it, bend it, spoil it",
        "The query is turned, shrunk, distorted and given scanner noise, and the ranking follows live. "
        "Move the sliders yourself to find where it breaks.",
        "symbols",
        "Search",
        _degrade,
    ),
    Step(
        "Why does it match?",
        "The inspector lays the selected hit over the query and links the parts that they share. Click "
        "another hit to compare it; Enter accepts a hit and X rejects it, which refines the ranking.",
        "symbols",
        "Search",
        _explain,
    ),
    Step(
        "The whole collection at a glance",
        "Similar symbols lie together, and the query's best hits are outlined. Zoom with the wheel, and "
        "click any symbol to search with it.",
        "symbols",
        "Search",
        _map,
    ),
    Step(
        "What the program learned",
        "Each wheel is a local shape that it found by itself, and every symbol is described as a mix of "
        "them. Click one to see where it occurs.",
        "symbols",
        "Dictionary",
        _look,
    ),
    Step(
        "How good is it?",
        "Every symbol takes a turn as the query, for our default and for the paper's method. The nearer a "
        "curve stays to the top, the fewer wrong answers come before the right ones.",
        "symbols",
        "Evaluate",
        _compare,
    ),
    Step(
        "Handwriting too",
        "Type a word, and it is found in many hands without anything being transcribed. Clicking a "
        "written word works as well.",
        "words",
        "Search",
        _type_a_word,
    ),
    Step(
        "Whole pages",
        "Box a symbol on a sheet, and it is found and counted on every sheet, at any angle and size. "
        "Now drop a folder of your own on the window.",
        "drawings",
        "Search",
        _box,
    ),
)
