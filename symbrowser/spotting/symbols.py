"""Symbol search on whole pages: sweep for candidates, fit each one, and score what is left unexplained."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Image
from symbrowser.core.errors import UsageError
from symbrowser.core.exhibits import Exhibit
from symbrowser.core.parallel import parallel_map
from symbrowser.core.progress import Progress
from symbrowser.retrieval.query import Query
from symbrowser.spotting.captions import legend_pictures
from symbrowser.spotting.edges import Edges, edges_of, ink_of, octave_for, octaves_of
from symbrowser.spotting.fitting import Fits, fit, own_look
from symbrowser.spotting.found import Found, Spotter, one_per_place, shared_areas
from symbrowser.spotting.overlays import show_fit, show_template
from symbrowser.spotting.scoring import automatic_threshold, fit_scores, smoothed
from symbrowser.spotting.store import PageStore
from symbrowser.spotting.sweep import Band, bands_of, make_probes, sweep
from symbrowser.spotting.template import Template, make_template, pose_of

SMALLEST_TRUSTED = 16
"""Pixels. A smaller query has no more detail than a letter of the page's text."""

_PLAUSIBLE = 0.74
_LISTED = 0.45
_ALWAYS_LISTED = 5
_NEAR_SCALE = 1.7
_LENIENT_AGREEMENT, _STRICT_AGREEMENT = 0.4, 0.56
_UPRIGHT_WITHIN = np.radians(20)
_LEGEND_PIXELS = 40e6


def analyse_drawing(page: Image) -> Arrays:
    arrays: dict[str, Array] = {}
    for octave, ink in enumerate(octaves_of(ink_of(page))):
        edges = edges_of(ink, octave)
        arrays |= {f"points {octave}": edges.points, f"rows {octave}": edges.rows}
        if "legend" not in arrays and ink.size <= _LEGEND_PIXELS:
            arrays["legend"] = legend_pictures(ink) * 2**octave
    return arrays


@dataclass(frozen=True)
class SymbolSpotter(Spotter):
    store: PageStore

    def find(self, query: Query, progress: Progress) -> Iterator[Found]:
        template = _template_for(query)
        probes = make_probes(template, query.pose)
        hunt = _Hunt(self.store, template, own_look(template), query.pose.rotation)
        pages = range(len(self.store))
        tasks = ((page, band) for page in pages for band in bands_of(*self.store.size(page), probes))
        yield hunt.nothing()
        results = parallel_map(lambda task: (task[0], hunt.in_band(*task)), tasks)
        for page, bands in groupby(results, key=lambda result: result[0]):
            parts, total = [], len(list(bands_of(*self.store.size(page), probes)))
            for _, part in bands:
                parts.append(part)
                done = (page, len(pages)) if len(pages) > 1 else (len(parts), total)
                progress("Searching pages", *done)
            yield self._listed(page, Found.join(parts))

    def warm_up(self, progress: Progress) -> None:
        corner = Query((np.pad(np.zeros((96, 96), np.uint8), (0, 8), constant_values=255),))
        for _ in islice(self.find(corner, progress), 2):  # up to the end of the first page
            pass

    def scores(self, found: Found) -> Array:
        return smoothed(found.scores, found.looks)

    def threshold(self, scores: Array) -> float:
        return automatic_threshold(scores)

    def warning(self, query: Query) -> str | None:
        length = _template_for(query).length
        if length >= SMALLEST_TRUSTED:
            return None
        return (
            f"The example is only {length:.0f} pixels across, too few to tell it from text, so no hit is "
            "counted automatically. Review the hits, or box more of the symbol, or use a finer scan."
        )

    def explain(self, query: Query, page: int, origin: Array) -> list[Exhibit]:
        return show_fit(
            query.examples[0], _template_for(query), origin, lambda box: self.store.crop(page, box)
        )

    def inspect(self, image: Image) -> list[Exhibit]:
        return show_template(image, make_template(image))

    def _listed(self, page: int, found: Found) -> Found:
        best = one_per_place(found.pages, found.boxes, found.scores)
        found = found.take(best[: max(np.count_nonzero(found.scores[best] >= _LISTED), _ALWAYS_LISTED)])
        pictures = self.store.arrays(page)["legend"]
        in_legend = [shared_areas(box, pictures).sum() > 0.3 * box[2:].prod() for box in found.boxes]
        return replace(found, in_legend=np.array(in_legend, bool))


@dataclass(frozen=True)
class _Hunt:
    """One query's search of the pages."""

    store: PageStore
    template: Template
    look: Array
    any_angle: bool

    def nothing(self) -> Found:
        return self._found(0, Fits(np.empty((0, 2, 3)), np.empty((0, 4)), np.empty((0, len(self.look)))))

    def in_band(self, page: int, band: Band) -> Found:
        """Fitting goes on for as long as it finds anything, so a sheet may hold any number of hits."""
        parts = [self.nothing()]
        for probes, batches in sweep(band, self._edges(page, band.octave)):
            edges = self._edges(page, octave_for(probes.size))
            near = 1 / _NEAR_SCALE < probes.size / self.template.size < _NEAR_SCALE
            barren = 0
            for number, candidates in enumerate(batches):
                # The likeliest few get a full hearing, since a hand's copy agrees poorly until it is bent.
                least = _LENIENT_AGREEMENT if near and not number else _STRICT_AGREEMENT
                parts.append(self._found(page, fit(self.template, edges, candidates, least)))
                barren = 0 if parts[-1].scores.max(initial=0) >= _PLAUSIBLE else barren + 1
                if barren == (4 if near else 2):
                    break
        return Found.join(parts)

    def _edges(self, page: int, octave: int) -> Edges:
        arrays = self.store.arrays(page)
        while f"points {octave}" not in arrays:
            octave -= 1
        return Edges(arrays[f"points {octave}"], arrays[f"rows {octave}"], float(2**octave))

    def _found(self, page: int, fits: Fits) -> Found:
        poses, count = pose_of(self.template, fits.frames), len(fits.frames)
        corners = fits.frames[:, :, :2] @ self.template.outline.T + fits.frames[:, :, 2:]
        limits = np.stack([corners.min(axis=2), corners.max(axis=2)])
        low, high = np.rint(np.clip(limits, 0, self.store.size(page))).astype(int)
        scores, looks = fit_scores(fits, poses, self.look), fits.looks.astype(np.float16)
        found = Found(
            np.full(count, page),
            np.hstack([low, high - low]),
            scores,
            looks,
            fits.frames,
            np.zeros(count, bool),
        )
        return found.take(
            (high > low).all(axis=1) & (self.any_angle | (np.abs(poses.angle) < _UPRIGHT_WITHIN))
        )


def _template_for(query: Query) -> Template:
    if query.text:
        raise UsageError("These pages are searched for symbols: a typed query needs them searched for words.")
    if len(query.examples) != 1:
        raise UsageError("A symbol is searched for with one example at a time: give one image.")
    return make_template(query.examples[0])
