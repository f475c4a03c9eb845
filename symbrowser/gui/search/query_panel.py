"""The search on screen: its examples and sketch pad, the typed word, its name, and 'What is this?'."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QMenu, QToolButton

from symbrowser.core.arrays import Image
from symbrowser.gui.pictures import thumbnail_of
from symbrowser.gui.search.controller import SearchController
from symbrowser.gui.search.sliders import DegradationSliders
from symbrowser.gui.widgets.card import Card
from symbrowser.gui.widgets.card_grid import WORD_ASPECT, CardGrid
from symbrowser.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    Panel,
    Slot,
    column,
    disable_because,
    holder,
    label,
    row,
    shortcut,
    tool,
)
from symbrowser.gui.widgets.dialogs import choose_file
from symbrowser.gui.widgets.sketch import SketchPad, Tool
from symbrowser.synthesis.degradation import Degradation

_TYPING_HELP = """A word or a phrase; letter case and accents do not matter.
recruit*  or  *ment  finds parts of words.
"Paris", in quotes, finds that very spelling.
A pasted list makes a search of each entry."""
_PAD_HEIGHTS = (150, 240)
_TYPING_PAUSE_MS = 800
"""A name is saved without Enter, once the typing has paused for this long."""
_PAD_SHARE = 0.22
"""Of the window's height."""
_NARROW_PAD_SHARE = 0.7
"""Of that height, beside a page."""


class QueryPanel(Panel):
    """Wide above the hits among cut-outs, and narrow beside a page."""

    def __init__(self, controller: SearchController, open_image: Callable[[], object]) -> None:
        super().__init__()
        self._controller, self._session = controller, controller.session
        self._example = 0
        """Which one is on the pad."""
        self._font_loader = self._session.jobs.worker("load font")
        self.pad = SketchPad()
        self.pad.setAccessibleName("Query")
        self.name, self.guess = QLineEdit(), ElidedLabel()
        self.name.setAccessibleName("Name of the search")
        self.word = QLineEdit(placeholderText="Type a word", clearButtonEnabled=True)
        self.word.setToolTip(_TYPING_HELP)
        self.fonts = tool("font", "Fonts that typed words are also rendered in")
        self.fonts.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.fonts.setMenu(QMenu(self.fonts))
        self._typing = holder(row((self.word, 1), self.fonts, gap=2))
        self._steps = {
            -1: tool("back", "Previous query (Alt+Left)", lambda: controller.step(-1)),
            1: tool("forward", "Next query (Alt+Right)", lambda: controller.step(1)),
        }
        self.tools = {
            "pen": tool("pen", "Draw on the query", lambda: self._toggle("pen")),
            "eraser": tool("eraser", "Erase from the query", lambda: self._toggle("eraser")),
        }
        for each in self.tools.values():
            each.setCheckable(True)
        self._reset = tool("reset", "Reset the sliders", lambda: controller.degrade(Degradation()))
        self.strip = CardGrid(self._session.thumbnails, lines=0, size=40)
        self.strip.setAccessibleName("Examples")
        self.sliders = DegradationSliders(controller)
        sources = (
            tool("image", "Query with an image file… (Ctrl+I)", open_image),
            tool("blank", "New sketch (Ctrl+N)", self.new_sketch),
        )
        self._toolbar = holder(row(*sources, *self.tools.values(), self._reset, STRETCH, gap=0))
        self._wide_slots, self._narrow_slots = (Slot(), Slot()), (Slot(), Slot())
        self._details = column(
            self._narrow_slots[0],
            self._typing,
            (self.sliders, 1),
            self.strip,
            self.guess,
            self._narrow_slots[1],
            gap=4,
        )
        self._body = row(self.pad, (self._details, 1), gap=12)
        buttons = row(*self._steps.values(), self._wide_slots[0], gap=0)
        self._heading = row(label("Query", "heading"), (self._wide_slots[1], 100), STRETCH, buttons)
        self.fill(self._heading, self._body)

        self.pad.stroked.connect(lambda image: controller.draw(self._example, image))
        self.word.returnPressed.connect(lambda: controller.ask_text(self.word.text()))
        pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.name.textEdited.connect(lambda: pause.start())
        for signal in (self.name.editingFinished, pause.timeout, self._session.place_wanted):
            signal.connect(self._take_name)
        self.fonts.menu().aboutToShow.connect(self._list_fonts)
        self.strip.picked.connect(self._choose_example)
        self.strip.opened.connect(controller.remove_example)
        shortcut(self.strip, Qt.Key.Key_Delete, lambda: controller.remove_example(self._example))
        controller.opened.connect(self._follow_new_search)
        controller.changed.connect(self._follow_search)
        controller.answered.connect(self._follow_answer)
        self._session.setup_changed.connect(self._lay_out)
        self._lay_out()

    def new_sketch(self) -> None:
        self._controller.open(None)
        self.use_tool("pen")

    def rename(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def use_tool(self, chosen: Tool | None) -> None:
        """Strokes are made on the query as it was before the sliders, so those go back to rest."""
        self.pad.set_tool(chosen)
        for name, each in self.tools.items():
            each.setChecked(name == chosen)
        if chosen and self._controller.degradation != Degradation():
            self._controller.degrade(Degradation())
        first_way = "Box something on the page, or" if self._session.holds_pages else "Click,"
        self.pad.empty_text = "Draw here" if chosen else f"{first_way} drop, paste or draw a query"

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_pad()

    def _take_name(self) -> None:
        search = self._controller.search
        self._controller.edit(
            "naming a search", name=self.name.text().strip() or (search.text if search else "")
        )

    def _toggle(self, chosen: Tool) -> None:
        self.use_tool(None if self.pad.tool == chosen else chosen)

    def _list_fonts(self) -> None:
        menu, project = self.fonts.menu(), self._session.project
        menu.clear()
        menu.addAction("Add a font file…", self._add_font).setEnabled(project is not None)
        for font in project.fonts if project else ():
            menu.addAction(f"Remove {font.name}".replace("&", "&&"), partial(self._remove_font, font))

    def _add_font(self) -> None:
        project = self._controller.project
        if path := choose_file(self, "Render typed words in a font", "Fonts (*.ttf *.otf *.ttc)"):
            self._font_loader.start(lambda _: project.add_font(path), lambda _: self._session.edited.emit())

    def _remove_font(self, font: Path) -> None:
        self._controller.project.remove_font(font)
        self._session.edited.emit()

    def _lay_out(self) -> None:
        narrow = self._session.holds_pages
        used, unused = (self._narrow_slots, self._wide_slots)[:: 1 if narrow else -1]
        for slot, other, widget in zip(used, unused, (self._toolbar, self.name), strict=True):
            slot.put(widget)
            slot.show()
            other.hide()
        self._body.setDirection(
            QBoxLayout.Direction.TopToBottom if narrow else QBoxLayout.Direction.LeftToRight
        )
        self._body.setSpacing(4 if narrow else 12)
        for widget in (self._reset, self.guess):
            widget.setHidden(narrow)
        self._typing.setVisible(self._session.kind == "words")
        self._size_pad()
        self._follow_search()

    def _size_pad(self) -> None:
        words, narrow = self._session.kind == "words", self._session.holds_pages
        height = min(max(round(_PAD_SHARE * self.window().height()), _PAD_HEIGHTS[0]), _PAD_HEIGHTS[1])
        self.pad.setFixedHeight(round(height * (_NARROW_PAD_SHARE if narrow else 1)))
        self.pad.setMaximumWidth(self.maximumWidth() if narrow else round(height * (2.6 if words else 1.15)))
        self.pad.setMinimumWidth(0 if narrow else height if words else self.pad.maximumWidth())
        self._body.setStretch(0, 1 if words and not narrow else 0)
        self.strip.set_card_size(aspect=WORD_ASPECT if words else 1.0)

    def _choose_example(self, number: int) -> None:
        if self._controller.search and self._controller.search.examples:
            self._example = number
            self._follow_search()
            self._follow_answer()

    def _follow_new_search(self) -> None:
        search = self._controller.search
        self._example = 0
        self.word.setText(search.text if search else "")
        self.name.setModified(False)

    def _follow_search(self) -> None:
        controller, search = self._controller, self._controller.search
        examples = search.examples if search else ()
        typed, resting = bool(search and not examples), controller.degradation == Degradation()
        self._example = min(self._example, max(len(examples) - 1, 0))
        if not (self.name.hasFocus() and self.name.isModified()):  # no other change may eat the typing
            self.name.setText(search.name if search and search.name != search.text else "")
        invitation = "Name it, to count it (F2)"
        title = search.title if search and not search.name and not self._session.holds_pages else ""
        invitation = "Another name for it (F2)" if search and search.text else invitation
        self.name.setPlaceholderText(f"{title}  ·  {invitation}" if title else invitation)
        disable_because(self.name, None if search else "Search for something first.")
        self.sliders.setHidden(typed or self._session.holds_pages)
        for direction, each in self._steps.items():
            disable_because(
                each, None if controller.history.can_step(direction) else "There is no other query that way."
            )
        for each in self.tools.values():
            disable_because(each, "A typed word cannot be drawn on." if typed else None)
        disable_because(self._reset, "The sliders are at rest." if resting else None)
        self.use_tool(self.pad.tool if resting and not typed else None)
        if resting and not (typed and controller.answer):
            self._show_on_pad(controller.drawing_of(examples[self._example]) if examples else None)
            self._show_strip(
                [it.image for it in examples], "Click to see it; double-click to take it out of the query"
            )
            self.strip.select(self._example if examples else -1)

    def _follow_answer(self) -> None:
        answer, search = self._controller.answer, self._controller.search
        guess = answer.guess if answer else None
        self.guess.setText(
            f"What is this?  “{guess.label}”, by {guess.votes} of {guess.voters} votes" if guess else ""
        )
        self.guess.setToolTip(
            "The likeliest class: the nearest labelled or named hits vote." if guess else ""
        )
        if answer is None or search is None or answer.request.search.finding != search.finding:
            return
        if not search.examples:
            self._show_on_pad(answer.pictures[0])
            self._show_strip(
                [] if self._session.holds_pages else answer.pictures, "A rendering that the search uses"
            )
        elif self._controller.degradation != Degradation():
            self._show_on_pad(answer.pictures[self._example])

    def _show_on_pad(self, image: Image | None) -> None:
        if image is not self.pad.image:  # showing it again would undo the zoom
            self.pad.show_image(image)

    def _show_strip(self, images: list[Image], tip: str) -> None:
        lines = 2 if self.sliders.isHidden() and not self._session.holds_pages else 1
        self.strip.setVisible(len(images) > 1)
        self.strip.setFixedHeight(self.strip.gridSize().height() * lines + 2)
        self.strip.show_cards(
            len(images), lambda number: Card(partial(thumbnail_of, images[number]), tip=tip)
        )
