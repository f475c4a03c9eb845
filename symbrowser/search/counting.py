"""From the reviews of a legend's entries to a table of counts, with one name for each place."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.combined_progress import CombinedProgress
from symbrowser.core.errors import SymbrowserError, UsageError
from symbrowser.core.progress import SILENT, Progress
from symbrowser.search.candidates import Candidates, holders
from symbrowser.search.model import Region, Remark, Search
from symbrowser.search.review import Hit, Review, Status
from symbrowser.search.searcher import Searcher

_SIZE_BONUS = 0.06
"""For each doubling of area: a valve with a stem also holds a perfect plain valve."""


@dataclass(frozen=True)
class Counts:
    """How many there are of each name, and where.

    Attributes:
        names: The table's rows.
        pages: The names of its columns; none among cut-outs.
        table: (names, pages).
        totals: By name.
        hits: Those that count, then those that are doubtful, rejected or have gone to another name.
        questions: The hits with no verdict, in the order in which a look at them is most useful.
        warnings: About entries whose hits cannot be trusted.
    """

    names: list[str]
    pages: list[str]
    table: Array
    totals: dict[str, int]
    hits: list[Hit]
    questions: list[Hit]
    warnings: list[str]

    @property
    def marks(self) -> list[Hit]:
        """The hits that count, each with its `name`, `page` and `box`."""
        return [hit for hit in self.hits if hit.counted]

    @property
    def header(self) -> list[str]:
        return ["name", "total", *self.pages]

    def rows(self) -> list[list[object]]:
        by_page = zip(self.names, self.table.tolist(), strict=True)
        return [[name, self.totals[name], *row] for name, row in by_page]


def count_legend(
    index: Searcher,
    legend: Sequence[Search],
    progress: Progress = SILENT,
    *,
    remarks: Mapping[Region, Remark] | None = None,
    known: dict[object, Candidates] | None = None,
) -> Counts:
    """Search for every entry of a legend, and count.

    A place that several entries claim gets one name: the one that the user gave it or accepted, else the
    best match, with a preference for the larger symbol. Typed words are counted each by itself.

    Args:
        index: From `index_pages` or `build_index`.
        legend: Named searches, from `legend_of` or a project. Several may share a name.
        progress: Hears of each entry, and may cancel.
        remarks: A project's names and notes for single regions.
        known: Keeps what is found, so that counting again after a verdict is quick.

    Example:
        >>> legend, skipped = legend_of(open_collection("legend"))
        >>> count_legend(pages, legend).totals
    """
    remarks, known = remarks or {}, {} if known is None else known
    named = _named_hits(index, remarks)
    if not legend and not named:
        raise UsageError("The legend is empty: give it at least one named example.")
    reviews, whole = [], CombinedProgress(progress, "Counting the legend", len(legend))
    for search in legend:
        try:
            found = known.get(search.finding) or index.find_all(search.query, whole)
            reviews.append(index.reviewed(search, found, remarks, whole))
        except SymbrowserError as error:
            raise type(error)(f"{search.name}: {error}") from error
        known[search.finding] = found
        whole.advance()
    return _tabulate(index, reviews, named)


def questions_of(reviewed: Sequence[tuple[Review, Sequence[Hit]]]) -> list[Hit]:
    """Order the hits that have no verdict: the nearer to its threshold, the more a verdict is worth."""
    open_hits = [
        (abs(hit.score - review.threshold), hit)
        for review, hits in reviewed
        for hit in hits
        if hit.status in (Status.AUTOMATIC, Status.BELOW_THRESHOLD)
    ]
    return [hit for _, hit in sorted(open_hits, key=lambda pair: (pair[0], -pair[1].score))]


def _named_hits(searcher: Searcher, remarks: Mapping[Region, Remark]) -> list[Hit]:
    """A region that the user has named counts whether or not a search finds it."""
    manifest = searcher.manifest
    return [
        Hit(
            rank=0,
            item=manifest.items[position],
            score=1.0,
            position=position,
            digest=int(manifest.digests[position]),
            verdict=None,
            region=region,
            status=Status.NAMED,
            name=remark.name,
            note=remark.note,
            word=remark.name,
        )
        for region, remark in remarks.items()
        if remark.name and (region.box is not None) == searcher.holds_pages
        for position in manifest.positions_of(region.page_id)
    ]


def _tabulate(searcher: Searcher, reviews: Sequence[Review], named: Sequence[Hit]) -> Counts:
    listed = [
        (review, [hit._replace(name=review.search.name) for hit in review.reportable()]) for review in reviews
    ]
    # A search of the same name has the last word on a named region that it finds.
    spoken_for = {
        it
        for review in reviews
        for it, remark in review.remarks.values()
        if remark.name == review.search.name
    }
    named = [hit for hit in named if hit.region not in spoken_for]
    hits = [*(hit for _, own in listed for hit in own), *named]
    # A place can hold a typed word, a part of it and a phrase with it, so those take it from no other name.
    typed, rivals = {review.search.name for review in reviews if review.search.text}, defaultdict(list)
    for hit in hits:
        if hit.counted:
            rivals[hit.name if hit.name in typed else None].append(hit)
    settled = [_one_name_a_place(claims) for claims in rivals.values()]
    counted, lost = ([hit for pair in settled for hit in pair[side]] for side in (0, 1))

    names = list(
        dict.fromkeys([*(review.search.name for review in reviews), *sorted(hit.name for hit in named)])
    )
    pages = [page.name for page in searcher.items] if searcher.holds_pages else []
    table, row_of = np.zeros((len(names), len(pages)), int), {name: row for row, name in enumerate(names)}
    for hit in counted if pages else ():
        table[row_of[hit.name], hit.position] += 1
    hits = [*counted, *lost, *(hit for hit in hits if not hit.counted)]
    still_listed = set(map(id, hits))
    return Counts(
        names=names,
        pages=pages,
        table=table,
        totals=dict.fromkeys(names, 0) | Counter(hit.name for hit in counted),
        hits=hits,
        questions=[hit for hit in questions_of(listed) if id(hit) in still_listed],
        warnings=[f"{review.search.name}: {review.warning}" for review in reviews if review.warning],
    )


def _one_name_a_place(claims: Sequence[Hit]) -> tuple[list[Hit], list[Hit]]:
    """Return the claims that hold their place, and those that have lost it to another name."""
    boxes = np.array([hit.box or (0, 0, 0, 0) for hit in claims], int).reshape(-1, 4)
    bonuses = _SIZE_BONUS * np.log2(np.maximum(boxes[:, 2:].prod(axis=1), 1))

    def strength(row: int) -> tuple[bool, float]:
        return claims[row].status is not Status.AUTOMATIC, claims[row].score + bonuses[row]

    order = np.array(sorted(range(len(claims)), key=strength, reverse=True), int)
    holder = holders(np.array([hit.position for hit in claims], int), boxes, order).tolist()
    held = [hit for row, hit in enumerate(claims) if holder[row] == row]
    lost = (hit for row, hit in enumerate(claims) if claims[holder[row]].name != hit.name)
    return held, [hit._replace(status=Status.OTHER_NAME) for hit in lost]
