"""Symbol search on whole pages: sweep for candidates, fit each one, and score what is left unexplained."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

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
from symbrowser.spotting.store import PageStore
from symbrowser.spotting.sweep import Band, bands_of, make_probes, sweep
from symbrowser.spotting.template import Template, make_template, pose_of
from symbrowser.spotting.thresholds import widest_gap

SMALLEST_TRUSTED = 16
"""Pixels. A smaller query has no more detail than a letter of the page's text."""

_FAULT_WEIGHTS = np.array([0.2, 0.25, 0.1, 0.2])
_PLAUSIBLE = 0.72
_LISTED = 0.45
_ALWAYS_LISTED = 5
_UPRIGHT_WITHIN = np.radians(20)
_LEGEND_PIXELS = 40e6
HOOK = None


def analyse_drawing(page: Image) -> Arrays:
    arrays = {}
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
        probes, look = make_probes(template, query.pose), own_look(template)
        pages = range(len(self.store))
        tasks = ((page, band) for page in pages for band in bands_of(*self.store.size(page), probes))

        def search(task: tuple[int, Band]) -> tuple[int, Found]:
            return task[0], self._search_band(*task, template, look, query.pose.rotation)

        yield _nothing(look)
        for page, results in groupby(parallel_map(search, tasks), key=lambda result: result[0]):
            parts = []
            for _, part in results:
                parts.append(part)
                progress("Searching pages", page, len(pages))
            found = Found.join(parts)
            best = one_per_place(found.pages, found.boxes, found.scores)
            found = found.take(best[: max(np.count_nonzero(found.scores[best] >= _LISTED), _ALWAYS_LISTED)])
            pictures = self.store.arrays(page)["legend"]
            in_legend = [shared_areas(box, pictures).sum() > 0.3 * box[2:].prod() for box in found.boxes]
            yield replace(found, in_legend=np.array(in_legend, bool))

    def threshold(self, query: Query, scores: Array) -> float:
        return widest_gap(scores)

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

    def _edges(self, page: int, octave: int) -> Edges:
        arrays = self.store.arrays(page)
        while f"points {octave}" not in arrays:
            octave -= 1
        return Edges(arrays[f"points {octave}"], arrays[f"rows {octave}"], float(2**octave))

    def _search_band(self, page: int, band: Band, template: Template, look: Array, any_angle: bool) -> Found:
        parts = [_nothing(look)]
        for probes, batches in sweep(band, self._edges(page, band.octave)):
            edges = self._edges(page, octave_for(probes.size))
            # Fitting goes on while it still finds something, so a sheet may hold any number of hits.
            patience = (
                3
                if abs(np.log(probes.size / template.size)) < 0.3
                else 2
                if abs(np.log(probes.size / template.size)) < 0.5
                else 1
            )
            barren = 0
            for frames in batches:
                fits = fit(template, edges, frames)
                scores = _scores(template, look, fits)
                boxes = _boxes(template, fits.frames, self.store.size(page))
                if HOOK:
                    HOOK(page, boxes, fits, template, look)
                allowed = boxes[:, 2:].all(axis=1) & (
                    any_angle | (np.abs(pose_of(template, fits.frames).angle) < _UPRIGHT_WITHIN)
                )
                part = Found(
                    np.full(len(scores), page),
                    boxes,
                    scores,
                    fits.looks.astype(np.float16),
                    fits.frames,
                    np.zeros(len(scores), bool),
                )
                parts.append(part.take(allowed))
                barren = 0 if scores.max() >= _PLAUSIBLE else barren + 1
                if barren > patience:
                    break
        return Found.join(parts)


def _template_for(query: Query) -> Template:
    if query.text:
        raise UsageError("These pages are searched for symbols: a typed query needs them searched for words.")
    if len(query.examples) != 1:
        raise UsageError("A symbol is searched for with one example at a time: give one image.")
    return make_template(query.examples[0])


def _nothing(look: Array) -> Found:
    looks = np.empty((0, len(look)), np.float16)
    return Found(
        np.empty(0, int), np.empty((0, 4), int), np.empty(0), looks, np.empty((0, 2, 3)), np.empty(0, bool)
    )


def _scores(template: Template, look: Array, fits: Fits) -> Array:
    pose = pose_of(template, fits.frames)
    cost = 1 - fits.looks @ look + fits.faults @ _FAULT_WEIGHTS + 0.1 * np.log(pose.stretch) ** 2
    doubt = 0.6 * np.abs(np.log(pose.scale)) + 0.3 * np.minimum(np.abs(np.sin(2 * pose.angle)), 0.4)
    return 1 - cost * (1 + doubt)


def _boxes(template: Template, frames: Array, size: tuple[int, int]) -> Array:
    corners = frames[:, :, :2] @ template.outline.T + frames[:, :, 2:]
    low, high = (np.rint(np.clip(ends, 0, size)).astype(int) for ends in (corners.min(2), corners.max(2)))
    return np.hstack([low, high - low])
