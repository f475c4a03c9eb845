"""The page on show, with its tools, its boxes and the hits on every page."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QButtonGroup, QStackedWidget

from symbrowser.core.arrays import Image
from symbrowser.core.geometry import Box
from symbrowser.gui.pages.counts import CountsPanel
from symbrowser.gui.pages.page_bars import PageBars
from symbrowser.gui.pages.page_canvas import Outline, PageCanvas
from symbrowser.gui.pages.state import PagesState
from symbrowser.gui.theme import theme
from symbrowser.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    Panel,
    allow,
    button,
    column,
    holder,
    label,
    narrow_combo,
    placeholder,
    row,
    tool,
)
from symbrowser.spotting.review import Spot
from symbrowser.spotting.store import pyramid_of

_TOOLS = (
    ("box", "Find", "Drag a box round something to find it everywhere (or B, the arrows, then Enter)"),
    ("plus", "Add", "Drag a box round a hit that was missed (or hold Shift)"),
    ("move", "Pan", "Drag the page (or use the right button, or the arrows)"),
)
_HINTS = (
    "Drag a box round a {} to find it. The wheel zooms; the right button pans.",
    "Drag a box round each {} that the search missed.",
    "Drag to pan. The wheel zooms; a double click shows the whole page.",
)
_FIND, _ADD, _PAN = range(3)


class PagePanel(Panel):
    def __init__(self, state: PagesState, counts: CountsPanel) -> None:
        super().__init__()
        self._state, self._sheets, self._counts = state, state.sheets, counts
        self._shown: int | None = None
        self._loader = state.session.jobs.worker("show page")
        self.canvas, self.bars = PageCanvas(), PageBars()
        self.chooser = narrow_combo("The page on show (Page Up, Page Down)")
        self.tools = QButtonGroup(self)
        for number, (icon_name, text, tip) in enumerate(_TOOLS):
            each = tool(icon_name, tip, text=text)
            each.setCheckable(True)
            each.setChecked(number == _FIND)
            self.tools.addButton(each, number)
        self._turners = {
            -1: tool("back", "Previous page (Page Up)", lambda: self._turn(-1)),
            1: tool("forward", "Next page (Page Down)", lambda: self._turn(1)),
        }
        self._hint = ElidedLabel(role="muted")
        self._obstacle = placeholder()
        self.starter = button("Search them as pages", self._sheets.build, "pages", "primary")
        self._stack = QStackedWidget()
        self._stack.addWidget(
            holder(column(STRETCH, self._obstacle, row(STRETCH, self.starter, STRETCH), STRETCH))
        )
        self._stack.addWidget(self.canvas)
        paging = row(self._turners[-1], (self.chooser, 1), self._turners[1], gap=2)
        heading = row(label("Page", "heading"), (paging, 1), row(*self.tools.buttons(), gap=0))
        self.fill(heading, (self._stack, 1), self.bars, self._hint)

        for key, direction in ((Qt.Key.Key_PageUp, -1), (Qt.Key.Key_PageDown, 1)):
            shortcut = QShortcut(
                QKeySequence(key), self, context=Qt.ShortcutContext.WidgetWithChildrenShortcut
            )
            shortcut.activated.connect(lambda direction=direction: self._turn(direction))
        self.tools.idToggled.connect(self._follow_tool)
        self.chooser.activated.connect(self._sheets.turn_to)
        self.bars.chosen.connect(self._sheets.turn_to)
        self.canvas.boxed.connect(self._take_box)
        self.canvas.pointed.connect(self._pick)
        self._sheets.changed.connect(self._follow_index)
        self._sheets.indexer.busy_changed.connect(self._explain_absence)
        self._sheets.previewed.connect(self._preview)
        self._sheets.turned.connect(self._load)
        state.selected.connect(self._follow_selection)
        for signal in (state.reviewed, counts.changed, theme.changed):
            signal.connect(self._draw_boxes)

    def _turn(self, direction: int) -> None:
        self._sheets.turn_to(self._sheets.page + direction)

    def _follow_tool(self) -> None:
        index, chosen = self._sheets.index, self.tools.checkedId()
        self.canvas.set_panning(chosen == _PAN)
        self._hint.setText(_HINTS[chosen].format(index.kind.removesuffix("s")) if index else "")

    def _follow_index(self) -> None:
        index = self._sheets.index
        self.bars.names = [page.name for page in index.pages] if index else []
        self.bars.setVisible(len(self.bars.names) > 1)
        self.chooser.clear()
        self.chooser.addItems(self.bars.names)
        self._shown = None
        self.canvas.show_page(())
        for each in (self.chooser, *self.tools.buttons()):
            allow(each, None if index else "There is no page yet.")
        self._explain_absence()
        self._load()

    def _preview(self, levels: list[Image]) -> None:
        self.canvas.show_page(levels)
        self._stack.setCurrentWidget(self.canvas)
        self._hint.setText("The pages can be searched once they are indexed. That is done only once.")

    def _explain_absence(self) -> None:
        session, busy = self._state.session, self._sheets.indexer.busy
        self.starter.setVisible(not busy)
        self._stack.setCurrentIndex(self._sheets.index is not None)
        self._follow_tool()
        if busy:
            self._obstacle.setText("Reading the pages…")
        elif session.holds_pages:
            self._obstacle.setText("These pages are not indexed.")
        else:
            self._obstacle.setText(
                "These images look like cut-out symbols or words, which the Search view is for. "
                "This view finds things within whole pages."
            )

    def _load(self) -> None:
        index, page = self._sheets.index, self._sheets.page
        for direction, each in self._turners.items():
            allow(
                each, None if 0 <= page + direction < len(self.bars.names) else "There is no page that way."
            )
        self.chooser.setCurrentIndex(page)
        self.bars.current = page
        self.bars.update()

        def show(levels: list[Image]) -> None:
            self._shown = page
            self.canvas.show_page(levels)
            self._follow_selection()

        if index:
            self._loader.start(lambda _: pyramid_of(index.store.pixels(page)), show)
        else:
            self._loader.cancel()

    def _follow_selection(self) -> None:
        self._draw_boxes()
        self.canvas.reveal()

    def _visible_spots(self) -> list[Spot]:
        review = self._state.review
        return [spot for spot in review.marked() if spot.position == self._shown] if review else []

    def _draw_boxes(self) -> None:
        review, spot, counts = self._state.review, self._state.spot, self._counts.counts
        pages = len(self.bars.names)
        if counts:
            colours = {name: self._counts.colour_of(name).name() for name in counts.names}
            here = (mark for mark in counts.marks if mark.spot.position == self._shown)
            self.canvas.show_outlines([Outline(it.spot.box, colours[it.name], label=it.name) for it in here])
            self.bars.counts = counts.table.sum(axis=0).tolist()
        elif review and pages:
            self.canvas.show_outlines([_outline(spot, review.counts(spot)) for spot in self._visible_spots()])
            self.bars.counts = review.per_page(pages)
        else:
            self.canvas.show_outlines(())
            self.bars.counts = [0] * pages
        self.canvas.current = spot.box if spot and spot.position == self._shown and not counts else None
        self.canvas.update()
        self.bars.update()

    def _take_box(self, box: Box, shift: bool) -> None:
        page = self._shown
        if page is None or page != self._sheets.page:
            self._state.session.tell("This page is not ready yet. Draw the box again in a moment.")
        elif shift or self.tools.checkedId() == _ADD:
            self._state.add_by_hand(box)
        else:
            self._state.ask(lambda index: index.boxed(page, box))

    def _pick(self, x: int, y: int) -> None:
        for spot in self._visible_spots():
            if 0 <= x - spot.box.x <= spot.box.width and 0 <= y - spot.box.y <= spot.box.height:
                self._state.select(spot)
                return


def _outline(spot: Spot, counted: bool) -> Outline:
    colours = theme.colours
    colour = {True: colours.good, False: colours.bad, None: colours.accent if counted else colours.muted}[
        spot.verdict
    ]
    return Outline(spot.box, colour, counted, crossed=spot.verdict is False)
