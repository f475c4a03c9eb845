"""The present query, its history and its answer. The panels show this and change it."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from symbrowser.collection.model import Item
from symbrowser.core.arrays import Image
from symbrowser.core.errors import ImageError, SymbrowserError
from symbrowser.gui.search.answer import Answer, Ask, Request, find_answer
from symbrowser.gui.session import Session
from symbrowser.gui.view import Change
from symbrowser.retrieval.verdicts import load_names, load_verdicts, save_names, save_verdicts
from symbrowser.synthesis.degradation import Degradation

T = TypeVar("T")

_LONGEST_HISTORY = 100


class SearchState(QObject):
    asked = Signal()
    """The query or the sliders have changed; an answer follows."""
    answered = Signal()
    """`answer` is new, or is None with the reason in `obstacle`."""
    judged = Signal()
    """Verdicts or names have changed."""

    def __init__(self, session: Session, undo_stack: QUndoStack) -> None:
        super().__init__(undo_stack)
        self.session = session
        self.ask: Ask | None = None
        self.answer: Answer | None = None
        self.obstacle = ""
        self.degradation = Degradation()
        self.fonts: tuple[Path, ...] = ()
        self.top = 200
        self.verdicts: dict[int, bool] = {}
        self.names: dict[int, str] = {}
        self._undo_stack = undo_stack
        self._past: list[Ask] = []
        self._future: list[Ask] = []
        self._path: Path | None = None
        self._searcher = session.jobs.worker("search")
        self._loader = session.jobs.worker("query image")
        session.collection_changed.connect(self._follow_collection)
        session.index_changed.connect(self._follow_index)
        session.pose_changed.connect(self._search)

    @property
    def busy(self) -> bool:
        return self._loader.busy or self._searcher.busy

    def start(self) -> None:
        """Catch up with the session, once the panels are listening."""
        self._follow_collection()
        self._follow_index()

    def ask_item(self, item: Item, *, add: bool = False) -> None:
        def load(_: object) -> Image:
            try:
                return item.load()
            except ImageError as error:
                raise SymbrowserError(f"Cannot search with {item.name}: {error}.") from error

        self._loader.start(load, lambda image: self.ask_image(image, item.name, add=add))

    def ask_image(self, image: Image, title: str, *, add: bool = False) -> None:
        if add and self.ask and self.ask.images:
            self.pose_query(replace(self.ask, images=(*self.ask.images, image)))
        else:
            self.pose_query(Ask.of_image(image, title))

    def ask_text(self, text: str) -> None:
        if text.strip():
            self.pose_query(Ask.of_text(text.strip()))

    def pose_query(self, ask: Ask | None) -> None:
        if self.ask:
            self._past = [*self._past, self.ask][-_LONGEST_HISTORY:]
        self._future = []
        self._show(ask)

    def edit(self, image: Image) -> None:
        """Take a stroke of the pen or eraser on the first example."""
        before = self.ask
        if before and before.images:
            after = replace(before, images=(image, *before.images[1:]))
        else:
            after = Ask.of_image(image, "Sketch")
        self._undo_stack.push(
            Change(self.session, "stroke", lambda: self._show(after), lambda: self._show(before))
        )

    @property
    def can_step(self) -> dict[int, bool]:
        return {-1: bool(self._past), 1: bool(self._future)}

    def step(self, direction: int) -> None:
        """Go back (-1) or forward (1) through past queries."""
        source, target = (self._past, self._future) if direction < 0 else (self._future, self._past)
        if source:
            target += [self.ask] if self.ask else []
            self._show(source.pop())

    def degrade(self, degradation: Degradation) -> None:
        self.degradation = degradation
        self.asked.emit()
        self._search(follow=True)

    def set_top(self, top: int) -> None:
        self.top = top
        self._search()

    def add_font(self, path: Path) -> None:
        def check(_: object) -> None:
            from symbrowser.synthesis.text import render_word

            render_word("a", (path,))

        def keep(_: None) -> None:
            self.fonts = (*(font for font in self.fonts if font != path), path)
            self._search()

        self._loader.start(check, keep)

    def judge(self, digest: int, accepted: bool) -> None:
        """Accept or reject a hit; giving the same verdict again withdraws it."""
        ask, before = self.ask, self.verdicts.get(digest)
        if ask is None:
            return

        def apply(verdict: bool | None) -> None:
            save_verdicts(ask.key, {digest: verdict})
            if self.ask is None or self.ask.key != ask.key:  # undo shows what it undid
                self.pose_query(ask)
            self.verdicts = load_verdicts(ask.key)
            self.judged.emit()
            self._search()

        after = None if before is accepted else accepted
        self._undo_stack.push(Change(self.session, "verdict", lambda: apply(after), lambda: apply(before)))

    def nameable(self) -> list[int]:
        """Return the digests of the accepted hits, with the query's own if it is in the collection."""
        accepted = [digest for digest, verdict in self.verdicts.items() if verdict]
        answer = self.answer
        own = (
            [answer.ask.key]
            if answer and answer.own is not None and answer.ask.key not in self.verdicts
            else []
        )
        return accepted + own

    def name_accepted(self, name: str) -> None:
        """Name what `nameable` returns; an empty name removes theirs."""

        def apply(names: dict[int, str | None]) -> None:
            save_names(names)
            self.names = load_names()
            self.judged.emit()
            self._search()

        before = {digest: self.names.get(digest) for digest in self.nameable()}
        after: dict[int, str | None] = dict.fromkeys(before, name.strip() or None)
        self._undo_stack.push(Change(self.session, "naming", lambda: apply(after), lambda: apply(before)))

    def _stored(self, load: Callable[[], dict[int, T]]) -> dict[int, T]:
        """Searching goes on even if the verdicts' file cannot be read."""
        try:
            return load()
        except SymbrowserError as error:
            self.session.jobs.failed.emit(error)
            return {}

    def _show(self, ask: Ask | None) -> None:
        self._loader.cancel()
        self.ask, self.degradation = ask, Degradation()
        self.verdicts = self._stored(lambda: load_verdicts(ask.key)) if ask else {}
        self.asked.emit()
        self._search()

    def _search(self, *, follow: bool = False) -> None:
        index = self.session.index
        if index is None or self.ask is None:
            self._searcher.cancel()
            self._settle(None, "Click an image, or drop, paste or draw one, to see its closest matches.")
            return
        pose = self.session.pose
        request = Request(self.ask, self.degradation, pose, self.fonts, self.verdicts, self.names, self.top)
        self._searcher.start(
            lambda _: find_answer(index, request), self._settle, failed=self._refuse, follow=follow
        )

    def _settle(self, answer: Answer | None, obstacle: str = "") -> None:
        self.answer, self.obstacle = answer, obstacle
        self.answered.emit()

    def _refuse(self, error: Exception) -> None:
        self._settle(None, str(error) if isinstance(error, SymbrowserError) else "The search failed.")
        if not isinstance(error, SymbrowserError):
            self._searcher.failed.emit(error)

    def _follow_collection(self) -> None:
        path = self.session.collection.path if self.session.collection else None
        if path != self._path:
            self._path, self._past, self._future = path, [], []
            self._undo_stack.clear()
            self.names = self._stored(load_names)
            self._show(None)
        else:
            self._search()

    def _follow_index(self) -> None:
        index = self.session.index
        if (
            index
            and not self._loader.busy
            and (self.ask is None or (self.ask.text and index.kind != "words"))
        ):
            self.ask_item(index.items[0])
        self._search()
