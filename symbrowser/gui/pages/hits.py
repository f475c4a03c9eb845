"""The ranked hits and the threshold, where the user accepts and rejects."""

import math
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QSlider

from symbrowser.collection.model import Item
from symbrowser.gui.pages.state import PagesState
from symbrowser.gui.theme import faded, theme
from symbrowser.gui.widgets.card import Card, short_name
from symbrowser.gui.widgets.card_grid import CardGrid
from symbrowser.gui.widgets.controls import ElidedLabel, Panel, allow, counted, label, row, tipped, tool
from symbrowser.spotting.review import Spot
from symbrowser.spotting.store import Region

_STEPS = 1000
_STATUSES = {
    "automatic": "Counted: it reaches the threshold",
    "below threshold": "Not counted: it is below the threshold",
    "in legend": "Not counted: it is in the sheet's legend",
    "accepted": "Counted: you accepted it",
    "rejected": "Not counted: you rejected it",
    "added": "Counted: you added it",
}


class HitsPanel(Panel):
    def __init__(
        self, state: PagesState, export: Callable[[], object], context: Callable[[], object]
    ) -> None:
        super().__init__()
        self._state = state
        self._spots: list[Spot] = []
        self._range = (0.0, 1.0)
        self._resume_at: int | None = None
        self._chosen = False
        """Whether the user has picked a hit, which then stays selected as more come in."""
        self.grid = CardGrid(state.session.thumbnails, lines=2, size=64, judging=True)
        self.grid.setAccessibleName("Hits")
        self.summary = ElidedLabel()
        self.warning = label(role="chip", wrap=True)
        self.slider = tipped(QSlider(Qt.Orientation.Horizontal), "Hits from this score up are counted")
        self.slider.setRange(0, _STEPS)
        self.slider.setSingleStep(10)
        self.slider.setPageStep(100)
        self._reading = label(role="muted")
        self._automatic = tool(
            "reset", "Go back to the automatic threshold", lambda: state.set_threshold(None)
        )
        self._on_hit = (
            tool("accept", "Accept the selected hit (Enter)", lambda: self.judge(self.grid.current, True)),
            tool("reject", "Reject the selected hit (X)", lambda: self.judge(self.grid.current, False)),
            tool("search", "See the selected hit in its context, and come back (Space)", context),
        )
        self._export = tool("export", "Export as a table, crops, COCO or marked-up pages… (Ctrl+E)", export)
        self.fill(
            row(label("Hits", "heading"), (self.summary, 1), row(*self._on_hit, self._export, gap=0)),
            row(label("Threshold", "muted"), (self.slider, 1), self._reading, self._automatic),
            self.warning,
            (self.grid, 1),
        )

        self.slider.valueChanged.connect(self._move_threshold)
        self.slider.sliderReleased.connect(self._move_threshold)
        self.grid.picked.connect(self._pick)
        self.grid.judged.connect(self.judge)
        self.grid.opened.connect(self._ask)
        state.reviewed.connect(self._follow_review)
        state.selected.connect(self._follow_selection)
        state.finder.busy_changed.connect(self._describe)

    def judge(self, number: int, accepted: bool) -> None:
        """Give a verdict and, if it was on the selected hit, move on to the next that has none."""
        if 0 <= number < len(self._spots):
            self._state.judge(self._spots[number].place, accepted)
            if number == self.grid.current:
                self._resume_at = number
                self._select_unjudged(number + 1)

    def _select_unjudged(self, first: int) -> None:
        verdicts = self._state.search.verdicts if self._state.search else {}
        unjudged = (at for at in range(first, len(self._spots)) if self._spots[at].place not in verdicts)
        self._pick(next(unjudged, len(self._spots) - 1))

    def _pick(self, number: int) -> None:
        self._chosen = True
        self._state.select(self._spots[number] if number >= 0 else None)

    def _ask(self, number: int) -> None:
        spot = self._spots[number]
        self._state.ask(lambda index: index.boxed(spot.position, spot.box))

    def _move_threshold(self) -> None:
        low, high = self._range
        threshold = low + (high - low) * self.slider.value() / _STEPS
        self._state.set_threshold(threshold, save=not self.slider.isSliderDown())

    def _follow_review(self) -> None:
        review, before = self._state.review, self._state.spot
        reordered = review is None or review.spots is not self._spots
        self._spots = review.spots if review else []
        self._describe()
        if not self._spots:
            self._chosen, self._resume_at = False, None
            self._state.select(None)
        elif reordered:
            scores = [spot.score for spot in self._spots]
            self._range = (min(scores), max(scores) + 1e-3)
            resume_at, self._resume_at = self._resume_at, None
            if resume_at is not None:  # the next best may have moved into that place
                self._select_unjudged(resume_at)
            else:
                same = (
                    spot for spot in self._spots if self._chosen and before and spot.place == before.place
                )
                here = (
                    spot
                    for spot in self._spots
                    if spot.position == self._state.sheets.page and review and review.counts(spot)
                )
                elsewhere = self._spots[0] if self._state.complete else None
                self._state.select(next(same, None) or next(here, elsewhere))
        self._show_threshold()

    def _follow_selection(self) -> None:
        spot = self._state.spot
        self.grid.select(spot.rank - 1 if spot else -1)
        for each in self._on_hit:
            allow(each, None if spot else "Select a hit first.")

    def _show_threshold(self) -> None:
        review, (low, high) = self._state.review, self._range
        allow(self.slider, None if self._spots else "There are no hits yet.")
        moved = review is not None and review.search.threshold is not None
        allow(self._automatic, None if moved else "The threshold is the automatic one.")
        threshold = review.threshold if review else math.inf
        self._reading.setText(f"{threshold:.3f}" if math.isfinite(threshold) else "–")
        self.slider.blockSignals(True)
        self.slider.setValue(round(_STEPS * min(max((threshold - low) / (high - low), 0), 1)))
        self.slider.blockSignals(False)

    def _describe(self) -> None:
        state, review = self._state, self._state.review
        if state.finder.busy or (state.complete and not review):
            empty = "Searching…"
        elif state.search:
            empty = "Nothing on these pages is like it." if state.complete else "The search was stopped."
        else:
            empty = "Drag a box on the page, and everything like it is listed here."
        self.grid.show_cards(len(self._spots), self._card, empty)
        tally = review.counted() if review else []
        pages = counted(len({spot.position for spot in tally}), "page")
        self.summary.setText(
            f"{len(tally):,} on {pages}{'' if state.complete else ' so far'}" if review else ""
        )
        stopped = review and not state.complete and not state.finder.busy
        warning = "The search was stopped before the last page." if stopped else review and review.warning
        self.warning.setText(warning or "")
        self.warning.setVisible(bool(warning))
        allow(self._export, None if review and state.complete else "There is no finished search to export.")

    def _card(self, number: int) -> Card:
        index, review, spot = self._state.sheets.index, self._state.review, self._spots[number]
        assert index is not None and review is not None
        item, status = (
            Item(spot.page, None, Region(index.store, spot.position, spot.box)),
            review.status(spot),
        )
        right = self._state.judgement.right[number] if self._state.judgement else None
        facts = (
            f"{spot.page} at {spot.box.x}, {spot.box.y}",
            _STATUSES[status],
            {True: "Right, by the ground truth", False: "Wrong, by the ground truth", None: ""}[right],
            "Space shows it in context; a double click searches with it",
        )
        card = Card(
            item,
            title=f"{spot.rank:,}",
            detail="" if status == "added" else f"{spot.score:.2f}",
            subtitle=status if status in ("in legend", "added") else short_name(spot.page),
            right=right,
            verdict=spot.verdict,
            tip="\n".join(filter(None, facts)),
        )
        pale = spot.verdict is None and not review.counts(spot)
        return replace(card, picture=lambda size: self._paled(item, size)) if pale else card

    def _paled(self, item: Item, size: QSize) -> QPixmap:
        original = self._state.session.thumbnails.pixmap(item, size)
        pixmap = original.copy() if original else QPixmap(size)
        with QPainter(pixmap) as painter:
            painter.fillRect(pixmap.rect(), faded(theme.colours.paper, 0.62 if original else 1))
        return pixmap
