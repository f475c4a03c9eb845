"""The page on show, with its tools, its boxes and the hits on every page."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QStackedWidget

from symbrowser.core.arrays import Image
from symbrowser.core.geometry import Box
from symbrowser.gui.browse.counts import CountsPanel
from symbrowser.gui.browse.page_bars import PageBars
from symbrowser.gui.browse.page_canvas import PageBox, PageCanvas
from symbrowser.gui.search.controller import SearchController
from symbrowser.gui.search.hit_cards import line_caption
from symbrowser.gui.theme import theme
from symbrowser.gui.widgets.controls import (
    STRETCH,
    ElidedLabel,
    Panel,
    button,
    column,
    disable_because,
    holder,
    label,
    narrow_combo,
    placeholder,
    row,
    shortcut,
    tool,
)
from symbrowser.indexing.page_store import pyramid_of
from symbrowser.search.pages import PageSearcher
from symbrowser.search.review import Hit

_TOOLS = (
    ("box", "Find", "Drag a box round something to find it everywhere (or B, the arrows, then Enter)"),
    ("plus", "Add", "Drag a box round a hit that was missed (or hold Shift)"),
    ("move", "Pan", "Drag the page (or use the right button, or the arrows)"),
)
_HINTS = (
    "Drag a box round a {} to find it. With Ctrl, it joins the query. The wheel zooms.",
    "Drag a box round each {} that the search missed.",
    "Drag to pan. The wheel zooms; a double click shows the whole page.",
)
_FIND, _ADD, _PAN = range(3)


class PagePanel(Panel):
    def __init__(self, controller: SearchController, counts: CountsPanel) -> None:
        super().__init__()
        self._controller, self._session, self._counts = controller, controller.session, counts
        self._cursor = controller.cursor
        self._shown: int | None = None
        self._loader = controller.session.jobs.worker("show page")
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
        self._absence = placeholder()
        self.starter = button("Resume indexing", self._session.build, "play", "primary")
        self._stack = QStackedWidget()
        self._stack.addWidget(
            holder(column(STRETCH, self._absence, row(STRETCH, self.starter, STRETCH), STRETCH))
        )
        self._stack.addWidget(self.canvas)
        paging = row(self._turners[-1], (self.chooser, 1), self._turners[1], gap=2)
        heading = row(label("Page", "heading"), (paging, 1), row(*self.tools.buttons(), gap=0))
        self.fill(heading, (self._stack, 1), self.bars, self._hint)

        for key, direction in ((Qt.Key.Key_PageUp, -1), (Qt.Key.Key_PageDown, 1)):
            shortcut(self, key, partial(self._turn, direction))
        self.tools.idToggled.connect(self._follow_tool)
        self.chooser.activated.connect(self._cursor.turn_to)
        self.bars.chosen.connect(self._cursor.turn_to)
        self.canvas.boxed.connect(self._take_box)
        self.canvas.adjusted.connect(controller.adjust_box)
        self.canvas.text_at = self._text_at
        self.canvas.pointed.connect(self._pick)
        self._session.collection_changed.connect(self._follow_searcher)
        self._session.searcher_changed.connect(self._follow_searcher)
        self._session.indexer.busy_changed.connect(self._explain_absence)
        self._session.previewed.connect(self._preview)
        self._cursor.turned.connect(self._load)
        self._cursor.moved.connect(self._follow_selection)
        for signal in (counts.changed, theme.changed):
            signal.connect(self._draw_boxes)
        self._follow_searcher()

    @property
    def _pages(self) -> PageSearcher | None:
        searcher = self._session.searcher
        return searcher if isinstance(searcher, PageSearcher) else None

    def _turn(self, direction: int) -> None:
        if 0 <= self._cursor.page + direction < len(self.bars.names):
            self._cursor.turn_to(self._cursor.page + direction)

    def _follow_tool(self) -> None:
        pages, chosen = self._pages, self.tools.checkedId()
        self.canvas.set_panning(chosen == _PAN)
        self._hint.setText(_HINTS[chosen].format(pages.kind.removesuffix("s")) if pages else "")

    def _follow_searcher(self) -> None:
        pages = self._pages
        self.bars.names = [page.name for page in pages.items] if pages else []
        self.bars.setVisible(len(self.bars.names) > 1)
        self.chooser.clear()
        self.chooser.addItems(self.bars.names)
        self._shown = None
        if pages is None:
            self.canvas.show_page(())
        for each in (self.chooser, *self.tools.buttons()):
            disable_because(each, None if pages else "There is no page yet.")
        self._explain_absence()
        self._load()

    def _preview(self, levels: list[Image]) -> None:
        if self._pages is None:
            self.canvas.show_page(levels)
            self._stack.setCurrentWidget(self.canvas)
            self._hint.setText("The pages can be searched once they are indexed. That is done only once.")

    def _explain_absence(self) -> None:
        busy = self._session.indexer.busy
        self.starter.setVisible(not busy)
        self._stack.setCurrentIndex(self._pages is not None)
        self._follow_tool()
        self._absence.setText("Reading the pages…" if busy else "These pages are not indexed.")

    def _load(self) -> None:
        pages, page = self._pages, self._cursor.page
        for direction, each in self._turners.items():
            there = 0 <= page + direction < len(self.bars.names)
            disable_because(each, None if there else "There is no page that way.")
        self.chooser.setCurrentIndex(page)
        self.bars.current = page
        self.bars.update()

        def show(levels: list[Image]) -> None:
            self._shown = page
            self.canvas.show_page(levels)
            self._follow_selection()

        if pages and page < len(pages.items):
            self._loader.start(lambda _: pyramid_of(pages.store.pixels(page)), show)
        else:
            self._loader.cancel()

    def _follow_selection(self) -> None:
        self._draw_boxes()
        self.canvas.reveal()

    def _visible_hits(self) -> list[Hit]:
        if (answer := self._controller.answer) is None or answer.request.searcher is not self._pages:
            return []
        review, marked = answer.review, answer.review.marked()
        return review.hits(marked[review.candidates.positions[review.order[marked]] == self._shown])

    def _draw_boxes(self) -> None:
        answer, hit, counts = self._controller.answer, self._cursor.hit, self._counts.counts
        if counts and counts.pages:
            colours = {name: self._counts.colour_of(name).name() for name in counts.names}
            here = (hit for hit in counts.marks if hit.position == self._shown)
            self.canvas.show_boxes(
                [PageBox(it.box, colours[it.name], label=it.name) for it in here if it.box]
            )
            self.bars.counts = counts.table.sum(axis=0).tolist()
        else:
            self.canvas.show_boxes(list(map(_box_of, self._visible_hits())))
            is_ours = answer and answer.request.searcher is self._pages
            self.bars.counts = (
                answer.review.per_page().tolist() if answer and is_ours else [0] * len(self.bars.names)
            )
        self.canvas.current = hit.box if hit and hit.position == self._shown and not counts else None
        self.canvas.update()
        self.bars.update()

    def _take_box(self, box: Box, modifiers: Qt.KeyboardModifier) -> None:
        page = self._shown
        if page is None or page != self._cursor.page:
            self._session.tell("This page is not ready yet. Draw the box again in a moment.")
        elif modifiers & Qt.KeyboardModifier.ShiftModifier or self.tools.checkedId() == _ADD:
            self._controller.add_by_hand(page, box)
        else:
            self._controller.ask_box(page, box, add=bool(modifiers & Qt.KeyboardModifier.ControlModifier))

    def _text_at(self, x: int, y: int) -> str:
        pages = self._pages
        if pages is None or self._shown is None or pages.kind != "words":
            return ""
        reach = max(pages.store.size(self._shown)) // 150 + 1
        return line_caption(pages.context(self._shown, Box(x - reach, y - reach, 2 * reach, 2 * reach)))

    def _pick(self, x: int, y: int) -> None:
        for hit in self._visible_hits():
            if hit.box and 0 <= x - hit.box.x <= hit.box.width and 0 <= y - hit.box.y <= hit.box.height:
                self._cursor.select(hit.rank - 1)
                return


def _box_of(hit: Hit) -> PageBox:
    assert hit.box is not None
    colours = theme.colours
    unjudged = colours.accent if hit.counted else colours.muted
    colour = {True: colours.good, False: colours.bad, None: unjudged}[hit.verdict]
    return PageBox(hit.box, colour, hit.counted, crossed=hit.verdict is False)
