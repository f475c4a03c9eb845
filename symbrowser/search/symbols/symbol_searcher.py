"""Symbol search on whole pages: sweep for candidates, fit each one, and score what is left unexplained."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, islice

import numpy as np

from symbrowser.collection.model import Collection
from symbrowser.core.arrays import Array, Arrays, Image
from symbrowser.core.errors import UsageError
from symbrowser.core.exhibits import Exhibit
from symbrowser.core.geometry import shared_areas
from symbrowser.core.method import Sizes
from symbrowser.core.parallel import parallel_map
from symbrowser.core.progress import Progress
from symbrowser.features.page_edges import Edges, edges_of, ink_of, octave_for, octaves_of
from symbrowser.indexing.page_store import PageStore
from symbrowser.search.candidates import Candidates, one_per_place
from symbrowser.search.model import Query
from symbrowser.search.pages import PageSearcher
from symbrowser.search.symbols.overlays import show_fit, show_template
from symbrowser.search.symbols.printed_legend import legend_pictures
from symbrowser.search.symbols.scoring import automatic_threshold, fit_scores, smoothed
from symbrowser.search.symbols.sweep import HALF_A_SCALE, Band, Probes, bands_of, make_probes, sweep
from symbrowser.search.symbols.template import Template, make_template, pose_of, resized_symbol
from symbrowser.search.symbols.verification import Fits, fit, own_descriptor

SMALLEST_TRUSTED = 16
"""Pixels. A smaller query has no more detail than a letter of the page's text."""

_PLAUSIBLE = 0.74
_LISTED = 0.45
_ALWAYS_LISTED = 5
_NEAR_SCALE = 1.7
_LENIENT_AGREEMENT, _STRICT_AGREEMENT = 0.4, 0.56
_UPRIGHT_WITHIN = np.radians(20)
_LEGEND_PIXELS = 40e6
_UNLIKENESS_WEIGHT = 1.3
"""Two hits were both bent onto the example, which makes them look more alike than they are."""
_SKETCH_SHARE = 1 / 36
"""Of a sheet's longer side: a usual symbol's length."""
_SMALLEST_SKETCH = 80


def analyse_drawing(page: Image) -> Arrays:
    arrays: dict[str, Array] = {}
    for octave, ink in enumerate(octaves_of(ink_of(page))):
        edges = edges_of(ink, octave)
        arrays |= {f"points {octave}": edges.points, f"rows {octave}": edges.rows}
        if "legend" not in arrays and ink.size <= _LEGEND_PIXELS:
            arrays["legend"] = legend_pictures(ink) * 2**octave
    return arrays


class SymbolSearcher(PageSearcher):
    """Each example is swept for by itself, and a place goes to the one that fits it best.

    A candidate's details are the number of that `example`, the `frame` that maps it to the page, the
    `descriptor` of the aligned edges, and that descriptor's `cosine` with the example's own.
    """

    def __init__(self, collection: Collection, store: PageStore) -> None:
        super().__init__(collection, store, "symbols", "page-search")

    def sketched(self, image: Image) -> Image:
        return resized_symbol(image, max(_SKETCH_SHARE * max(self.store.size(0)), _SMALLEST_SKETCH))

    def warm_up(self, progress: Progress) -> None:
        corner = Query((np.pad(np.zeros((96, 96), np.uint8), (0, 8), constant_values=255),))
        for _ in islice(self.find(corner, progress), 2):  # up to the end of the first page
            pass

    def _find(self, query: Query, progress: Progress) -> Iterator[Candidates]:
        if query.text:
            raise UsageError(
                "These pages are searched for symbols: a typed query needs them searched for words."
            )
        templates = list(map(make_template, query.examples))
        descriptors = list(map(own_descriptor, templates))
        width = max(map(len, descriptors))
        sweeps = [
            _Sweep(
                self.store,
                query,
                number,
                it,
                make_probes(it, query.pose, query.sizes),
                descriptors[number],
                width,
            )
            for number, it in enumerate(templates)
        ]

        def bands_on(position: int) -> list[tuple[int, _Sweep, Band]]:
            size = self.store.size(position)
            return [(position, each, band) for each in sweeps for band in bands_of(*size, each.probes)]

        yield sweeps[0].nothing()
        pages = len(self.store)
        tasks = (task for position in range(pages) for task in bands_on(position))
        results = parallel_map(lambda task: (task[0], task[1].in_band(task[0], task[2])), tasks)
        for position, bands in groupby(results, key=lambda result: result[0]):
            parts, total = [], len(bands_on(position))
            for _, part in bands:
                parts.append(part)
                progress("Searching pages", *((position, pages) if pages > 1 else (len(parts), total)))
            yield self._listed(position, Candidates.join(parts))

    def _settled(self, found: Candidates) -> Candidates:
        scores, examples = found.scores.copy(), found.details["example"]
        for example in np.unique(examples):
            rows = examples == example
            scores[rows] = smoothed(scores[rows], found.details["descriptor"][rows])
        return replace(found, scores=scores)

    def _likeness(self, query: Query, found: Candidates, row: int) -> Array:
        """Compare the aligned edges, and charge a candidate for the faults that it has beyond the row's own.

        One that was aligned with another example cannot be compared, and keeps its score.
        """
        details = found.details
        faults = details["cosine"] - found.scores
        unlikeness = 1 - details["descriptor"] @ details["descriptor"][row]
        scores = 1 - _UNLIKENESS_WEIGHT * unlikeness - np.maximum(faults - faults[row], 0)
        return np.where(details["example"] == details["example"][row], scores, found.scores)

    def _threshold(self, scores: Array) -> float:
        return automatic_threshold(scores)

    def _warning(self, query: Query) -> str | None:
        length = min(make_template(example).length for example in query.examples)
        if length >= SMALLEST_TRUSTED:
            return None
        return (
            f"The example is only {length:.0f} pixels across, too few to tell it from text, so no hit is "
            "counted automatically. Review the hits, or box more of the symbol, or use a finer scan."
        )

    def _explain(self, query: Query, found: Candidates, row: int) -> list[Exhibit]:
        example, crop = (
            query.examples[found.details["example"][row]],
            partial(self.store.crop, found.positions[row]),
        )
        return show_fit(example, make_template(example), found.details["frame"][row], crop)

    def _inspect(self, image: Image) -> list[Exhibit]:
        return show_template(image, make_template(image))

    def _listed(self, position: int, found: Candidates) -> Candidates:
        best = one_per_place(found.positions, found.boxes, found.scores)
        found = found.take(best[: max(np.count_nonzero(found.scores[best] >= _LISTED), _ALWAYS_LISTED)])
        pictures = self.store.arrays(position)["legend"]
        in_legend = [shared_areas(box, pictures).sum() > 0.3 * box[2:].prod() for box in found.boxes]
        return replace(found, in_legend=np.array(in_legend, bool))


@dataclass(frozen=True)
class _Sweep:
    """One example's search of the pages."""

    store: PageStore
    query: Query
    example: int
    template: Template
    probes: list[Probes]
    descriptor: Array
    width: int
    """Of the longest descriptor among the query's examples. Shorter ones are padded, to share one column."""

    def nothing(self) -> Candidates:
        return self._found(
            0, Fits(np.empty((0, 2, 3)), np.empty((0, 4)), np.empty((0, len(self.descriptor))))
        )

    def in_band(self, position: int, band: Band) -> Candidates:
        """Fitting goes on for as long as it finds anything, so a sheet may hold any number of hits."""
        parts = [self.nothing()]
        for probes, batches in sweep(band, self._edges(position, band.octave)):
            edges = self._edges(position, octave_for(probes.size))
            near = 1 / _NEAR_SCALE < probes.size / self.template.size < _NEAR_SCALE
            barren = 0
            for number, candidates in enumerate(batches):
                # The likeliest few get a full hearing, since a hand's copy agrees poorly until it is bent.
                least = _LENIENT_AGREEMENT if near and not number else _STRICT_AGREEMENT
                parts.append(self._found(position, fit(self.template, edges, candidates, least)))
                barren = 0 if parts[-1].scores.max(initial=0) >= _PLAUSIBLE else barren + 1
                if barren == (4 if near else 2):
                    break
        return Candidates.join(parts)

    def _edges(self, position: int, octave: int) -> Edges:
        arrays = self.store.arrays(position)
        while f"points {octave}" not in arrays:
            octave -= 1
        return Edges(arrays[f"points {octave}"], arrays[f"rows {octave}"], float(2**octave))

    def _found(self, position: int, fits: Fits) -> Candidates:
        poses, count = pose_of(self.template, fits.frames), len(fits.frames)
        corners = fits.frames[:, :, :2] @ self.template.outline.T + fits.frames[:, :, 2:]
        limits = np.stack([corners.min(axis=2), corners.max(axis=2)])
        low, high = np.rint(np.clip(limits, 0, self.store.size(position))).astype(int)
        descriptors = np.zeros((count, self.width), np.float32)
        descriptors[:, : len(self.descriptor)] = fits.descriptors
        found = Candidates.of(
            np.full(count, position),
            np.hstack([low, high - low]),
            fit_scores(fits, poses, self.descriptor),
            example=np.full(count, self.example),
            frame=fits.frames,
            descriptor=descriptors,
            cosine=fits.descriptors @ self.descriptor,
        )
        wanted = (high > low).all(axis=1) & (
            self.query.pose.rotation | (np.abs(poses.angle) < _UPRIGHT_WITHIN)
        )
        if (sizes := self.query.sizes) != Sizes():  # fitting may stretch a candidate beyond the sizes swept
            wanted &= (poses.scale * HALF_A_SCALE >= sizes.smallest) & (
                poses.scale / HALF_A_SCALE <= sizes.largest
            )
        return found.take(wanted)
