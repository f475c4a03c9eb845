"""What is being searched for: its picture or sketch, the typed word, and its name in the legend."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from symbrowser.core.arrays import Image
from symbrowser.gui.pages.state import PagesState
from symbrowser.gui.widgets.controls import STRETCH, Panel, allow, label, row, tool
from symbrowser.gui.widgets.sketch import SketchPad
from symbrowser.retrieval.query import Query
from symbrowser.spotting.searches import Search

_PAD_HEIGHT = 130


class ExamplePanel(Panel):
    def __init__(self, state: PagesState, open_image: Callable[[], object]) -> None:
        super().__init__()
        self._state = state
        self._sketch: Search | None = None
        self.pad = SketchPad()
        self.pad.setAccessibleName("Example")
        self.pad.setFixedHeight(_PAD_HEIGHT)
        self.word = QLineEdit(placeholderText="Or type a word and press Enter")
        self.name = QLineEdit(placeholderText="Name it for the legend (F2)")
        self._steps = {
            -1: tool("back", "Previous search (Alt+Left)", lambda: state.step(-1)),
            1: tool("forward", "Next search (Alt+Right)", lambda: state.step(1)),
        }
        self._sources = (
            tool("image", "Search with an image file… (Ctrl+I)", open_image),
            tool("pen", "Search with a sketch (Ctrl+N)", self.new_sketch),
        )
        heading = row(label("Example", "heading"), STRETCH, *self._steps.values(), *self._sources, gap=0)
        self.fill(heading, self.pad, self.word, self.name)

        self.pad.stroked.connect(self._ask_sketch)
        self.word.returnPressed.connect(self._ask_word)
        self.name.editingFinished.connect(lambda: state.rename(self.name.text().strip()))
        state.asked.connect(self._follow_search)

    def new_sketch(self) -> None:
        self.pad.set_tool("pen")
        self.pad.empty_text = "Draw here"
        self.pad.show_image(None)

    def rename(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _ask_word(self) -> None:
        if text := self.word.text().strip():
            self._state.ask(lambda _: Search(Query(text=text)))

    def _ask_sketch(self, image: Image) -> None:
        if index := self._state.sheets.index:
            self._sketch = index.sketched(image)
            self._state.open(self._sketch)

    def _follow_search(self) -> None:
        state, index, search = self._state, self._state.sheets.index, self._state.search
        if not (search and self._sketch and search.key == self._sketch.key and self.pad.tool):
            self.pad.set_tool(None)
            typed = f"“{search.query.text}”" if search else ""
            self.pad.empty_text = typed or "Box something on the page, or drop, paste or draw it"
            self.pad.show_image(search.query.examples[0] if search and search.query.examples else None)
        self.word.setVisible(index is not None and index.kind == "words")
        self.word.setText(search.query.text if search else "")
        self.name.setText(search.name if search else "")
        allow(self.name, None if search else "Search for something first.")
        for direction, each in self._steps.items():
            allow(each, None if state.can_step(direction) else "There is no other search that way.")
        for each in self._sources:
            allow(each, None if index else "There is no page yet.")
