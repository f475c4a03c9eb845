"""The query: its picture and sketch pad, the typed word, the sliders, and 'What is this?'."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSlider

from symbrowser.core.arrays import Image
from symbrowser.gui.pictures import resized_within, to_pixmap
from symbrowser.gui.search.state import SearchState
from symbrowser.gui.widgets.card import Card
from symbrowser.gui.widgets.card_grid import WORD_ASPECT, CardGrid
from symbrowser.gui.widgets.controls import (
    ElidedLabel,
    Panel,
    allow,
    column,
    holder,
    label,
    row,
    tool,
)
from symbrowser.gui.widgets.dialogs import choose_file
from symbrowser.gui.widgets.sketch import SketchPad, Tool
from symbrowser.synthesis.degradation import Degradation


@dataclass(frozen=True)
class _Dial:
    title: str
    low: int
    high: int
    per_unit: int
    """Slider steps to one unit of the degradation's field."""
    suffix: str


_DIALS = {
    "angle": _Dial("Rotate", -180, 180, 1, "°"),
    "scale": _Dial("Scale", 25, 200, 100, "%"),
    "distortion": _Dial("Distort", 0, 100, 100, "%"),
    "noise": _Dial("Noise", 0, 100, 100, "%"),
}
_PAD_HEIGHTS = (150, 240)
_PAD_SHARE = 0.22
"""Of the window's height."""


class QueryPanel(Panel):
    def __init__(self, state: SearchState, open_image: Callable[[], object]) -> None:
        super().__init__()
        self._state = state
        self.pad = SketchPad()
        self.pad.setAccessibleName("Query")
        self._title = ElidedLabel(role="muted")
        self.guess = ElidedLabel()
        self.word = QLineEdit(placeholderText="Type a word and press Enter", clearButtonEnabled=True)
        self._typing = holder(
            row((self.word, 1), tool("font", "Also render in a font file…", self._add_font), gap=2)
        )
        self._steps = {
            -1: tool("back", "Previous query (Alt+Left)", lambda: state.step(-1)),
            1: tool("forward", "Next query (Alt+Right)", lambda: state.step(1)),
        }
        self.tools = {
            "pen": tool("pen", "Draw on the query", lambda: self._toggle("pen")),
            "eraser": tool("eraser", "Erase from the query", lambda: self._toggle("eraser")),
        }
        for each in self.tools.values():
            each.setCheckable(True)
        self._reset = tool("reset", "Reset the sliders", lambda: state.degrade(Degradation()))
        self.strip = CardGrid(state.session.thumbnails, lines=0, size=40)
        self.sliders = {name: QSlider(Qt.Orientation.Horizontal) for name in _DIALS}
        self._readings = {name: label(role="muted") for name in _DIALS}
        self._dials = holder(self._lay_out_sliders())

        sources = (
            tool("image", "Query with an image file… (Ctrl+I)", open_image),
            tool("blank", "New sketch (Ctrl+N)", self.new_sketch),
        )
        heading = row(*self._steps.values(), *sources, *self.tools.values(), self._reset, gap=0)
        self._body = row(
            self.pad,
            (column(self._typing, (self._dials, 1), self.strip, self.guess, gap=4), 1),
            gap=12,
        )
        self.fill(row(label("Query", "heading"), (self._title, 1), heading), self._body)

        self.pad.stroked.connect(state.edit)
        self.word.returnPressed.connect(lambda: state.ask_text(self.word.text()))
        self.strip.opened.connect(self._remove_example)
        state.asked.connect(self._follow_query)
        state.answered.connect(self._follow_answer)
        state.session.setup_changed.connect(self._follow_kind)
        self._follow_kind()

    def new_sketch(self) -> None:
        self._state.pose_query(None)
        self.use_tool("pen")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._follow_kind()

    def _lay_out_sliders(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        for line, (name, dial) in enumerate(_DIALS.items()):
            slider, reading = self.sliders[name], self._readings[name]
            slider.setRange(dial.low, dial.high)
            slider.setAccessibleName(dial.title)
            slider.valueChanged.connect(partial(self._slide, name))
            reading.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            reading.setMinimumWidth(44)
            for place, widget in enumerate((label(dial.title), slider, reading)):
                grid.addWidget(widget, line, place)
        return grid

    def _slide(self, name: str, steps: int) -> None:
        self._state.degrade(replace(self._state.degradation, **{name: steps / _DIALS[name].per_unit}))

    def _toggle(self, chosen: Tool) -> None:
        self.use_tool(None if self.pad.tool == chosen else chosen)

    def use_tool(self, chosen: Tool | None) -> None:
        """Strokes are made on the query as it was before the sliders, so those go back to rest."""
        self.pad.set_tool(chosen)
        for name, each in self.tools.items():
            each.setChecked(name == chosen)
        if chosen and self._state.degradation != Degradation():
            self._state.degrade(Degradation())
        self.pad.empty_text = "Draw here" if chosen else "Click, drop, paste or draw a query"

    def _add_font(self) -> None:
        if path := choose_file(self, "Render typed words in a font", "Fonts (*.ttf *.otf *.ttc)"):
            self._state.add_font(path)

    def _follow_kind(self) -> None:
        words = self._state.session.kind == "words"
        self._typing.setVisible(words)
        height = min(max(round(_PAD_SHARE * self.window().height()), _PAD_HEIGHTS[0]), _PAD_HEIGHTS[1])
        self.pad.setFixedHeight(height)
        self.pad.setMaximumWidth(round(height * (2.6 if words else 1.15)))
        self._body.setStretch(0, 1 if words else 0)
        self.pad.setMinimumWidth(height if words else self.pad.maximumWidth())
        self.strip.set_card_size(aspect=WORD_ASPECT if words else 1.0)

    def _follow_query(self) -> None:
        state, ask = self._state, self._state.ask
        typed, resting = bool(ask and ask.text), state.degradation == Degradation()
        more = f" and {len(ask.images) - 1} more" if ask and len(ask.images) > 1 else ""
        self._title.setText(ask.title + more if ask else "")
        self.word.setText(ask.text if ask else "")
        self._dials.setVisible(not typed)
        for direction, each in self._steps.items():
            allow(each, None if state.can_step[direction] else "There is no other query that way.")
        for each in self.tools.values():
            allow(each, "A typed word cannot be drawn on." if typed else None)
        allow(self._reset, "The sliders are at rest." if resting else None)
        for name, dial in _DIALS.items():
            steps = round(getattr(state.degradation, name) * dial.per_unit)
            self.sliders[name].blockSignals(True)
            self.sliders[name].setValue(steps)
            self.sliders[name].blockSignals(False)
            self._readings[name].setText(f"{steps}{dial.suffix}")
            allow(self.sliders[name], None if ask else "Choose a query first.")
        self.use_tool(self.pad.tool if resting and not typed else None)
        if resting:
            self.pad.show_image(ask.images[0] if ask and ask.images else None)
            self._show_strip(list(ask.images) if ask else [], "Double-click to take it out of the query")

    def _follow_answer(self) -> None:
        answer = self._state.answer
        guess = answer.guess if answer else None
        self.guess.setText(
            f"What is this?  “{guess.label}”, by {guess.votes} of {guess.voters} votes" if guess else ""
        )
        self.guess.setToolTip(
            "The likeliest class: the nearest labelled or named hits vote." if guess else ""
        )
        if answer and answer.ask is self._state.ask:
            if not self.pad.tool:
                self.pad.show_image(answer.pictures[0])
            if answer.ask.text:
                self._show_strip(answer.pictures, "A rendering that the search uses")

    def _show_strip(self, images: list[Image], tip: str) -> None:
        def draw(image: Image, size: QSize) -> QPixmap:
            return to_pixmap(resized_within(image, size.width(), size.height()))

        self.strip.setVisible(len(images) > 1)
        self.strip.setFixedHeight(self.strip.gridSize().height() * (2 if self._dials.isHidden() else 1) + 2)
        self.strip.show_cards(len(images), lambda number: Card(partial(draw, images[number]), tip=tip))

    def _remove_example(self, number: int) -> None:
        ask = self._state.ask
        if ask and len(ask.images) > 1:
            self._state.pose_query(ask.without(number))
