"""How a hit is pictured and captioned in the list: by itself, or in its line."""

from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Image
from symbrowser.core.digests import digest_of
from symbrowser.core.geometry import Box, enclosing
from symbrowser.core.item import Item
from symbrowser.gui.search.answer import Answer
from symbrowser.gui.widgets.card import Card, page_caption, short_name
from symbrowser.search.model import Search
from symbrowser.search.pages import Context, PageSearcher
from symbrowser.search.review import Status

LINE_ASPECT = 10
_PALENESS = 0.65
"""Of the ink around a hit in its line."""
_STATUSES = {
    Status.AUTOMATIC: "Counted: it reaches the threshold",
    Status.ACCEPTED: "Counted: you accepted it",
    Status.ADDED: "Counted: you added it",
    Status.NAMED: "Counted: you gave it this name",
    Status.BELOW_THRESHOLD: "Not counted: it is below the threshold",
    Status.IN_LEGEND: "Not counted: it is in the sheet's legend",
    Status.REJECTED: "Not counted: you rejected it",
    Status.OTHER_NAME: "Not counted here: you gave it another name",
}


@dataclass(frozen=True)
class _InLine:
    """A `Source`: as much of a line as a card can show, with the hit dark and underlined."""

    pages: PageSearcher
    position: int
    line: Context
    box: Box

    @property
    def stamp(self) -> str:
        return f"{self.pages.manifest.digests[self.position]} {self.line.box} {self.box}"

    def fingerprint(self) -> int:
        return digest_of(self.stamp)

    def load(self) -> Image:
        around = enclosing([self.line.box, self.box])
        image = self.pages.store.crop(self.position, around)
        within = np.zeros(image.shape, bool)
        self.box._replace(x=self.box.x - max(around.x, 0), y=self.box.y - max(around.y, 0)).crop(within)[
            :
        ] = True
        ink = np.maximum(1 - image / max(float(np.percentile(image[::2, ::2], 70)), 1), 0)
        ink, within = (
            np.rot90(np.where(within, ink, _PALENESS * ink), self.line.turns),
            np.rot90(within, self.line.turns),
        )
        columns = np.flatnonzero(within.any(axis=0))
        ink[-max(len(ink) // 25, 1) :, columns] = ink.max()
        width = max(LINE_ASPECT * len(ink), len(columns))
        left = int(np.clip(columns.mean() - width / 2, 0, max(ink.shape[1] - width, 0)))
        return (255 * (1 - ink[:, left : left + width] / max(ink.max(), 0.1))).astype(np.uint8)


def line_caption(line: Context) -> str:
    return f"{'' if line.is_given else 'Read as '}“{line.text}”" if line.text else ""


def hit_card(answer: Answer, number: int, search: Search | None, *, in_line: bool) -> Card:
    """`search` is the one on screen, whose verdicts may be newer than the answer's."""
    hit, right, searcher = answer.review.hit(number), answer.is_right(number), answer.request.searcher
    label, remark = None if hit.box else hit.item.label, answer.review.remark_on(number)[1]
    name = remark.name or (None if hit.box else answer.request.names.get(hit.region.page_id))
    picture, title, line = searcher.picture(hit.position, hit.box), f"{hit.rank:,}", None
    apart = hit.status.value if hit.status in (Status.IN_LEGEND, Status.ADDED) else ""
    caption = page_caption(hit.page, hit.position) if hit.box else short_name(hit.page, label)
    subtitle = f"“{name}”" if name else apart or caption
    if in_line and hit.box and isinstance(searcher, PageSearcher):
        line = searcher.context(hit.position, hit.box)
        picture = Item(picture.name, None, _InLine(searcher, hit.position, line, hit.box))
        title = "  ·  ".join(
            filter(None, (title, caption, f"line {line.number}" if line.number else "", name or apart))
        )
        subtitle = line.text
    facts = (
        f"{hit.page} at {hit.box.x}, {hit.box.y}" if hit.box else hit.page,
        line and line_caption(line),
        label and f"Class: {label}",
        name and f"Your name for it: {name}",
        remark.note and f"Your note: {remark.note}",
        _STATUSES[hit.status],
        {True: "Right, by the labels", False: "Wrong, by the labels", None: ""}[right],
        "Double-click to search with it",
    )
    is_current = search is not None and search.id == answer.request.search.id
    return Card(
        picture,
        title=title,
        detail="" if hit.status is Status.ADDED else f"{hit.score:.{2 if hit.box else 3}f}",
        subtitle=subtitle,
        right=right,
        verdict=search.verdicts.get(hit.region) if search and is_current else hit.verdict,
        pale=not hit.counted,
        noted=bool(remark.note),
        tip="\n".join(filter(None, facts)),
    )
