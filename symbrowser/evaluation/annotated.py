"""How well whole pages are searched, by the boxes that people have drawn on them."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from symbrowser.collection.boxes import Annotation
from symbrowser.core.combined_progress import CombinedProgress
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.geometry import same_box
from symbrowser.core.item import Item
from symbrowser.core.method import Pose
from symbrowser.core.progress import SILENT, Progress
from symbrowser.evaluation.fairness import blind
from symbrowser.evaluation.judgement import Judgement, judge_pages
from symbrowser.evaluation.retrieval import Evaluation, Outcome, Probe, described, typed_probes
from symbrowser.search.model import Search
from symbrowser.search.pages import PageSearcher
from symbrowser.search.review import Review

USUAL_QUERIES = 40
"""A query of a few sheets takes about a second."""


@dataclass(frozen=True)
class PageTrial:
    """Queries and the truth, on which any number of methods can be judged alike."""

    truth: Sequence[Annotation]
    probes: Sequence[Probe]
    """A boxed one's position is in `truth`."""
    left_out: int
    sampled_from: int

    def search_for(self, probe: Probe, pages: PageSearcher) -> Search:
        if probe.item is None:
            return Search(text=probe.name)
        page, box, _ = self.truth[probe.position]
        return Search((pages.boxed(pages.manifest.position_by_name[page], box),), name=probe.label)

    def judge(
        self, pages: PageSearcher, pose: Pose, fonts: Sequence[Path] = (), progress: Progress = SILENT
    ) -> Evaluation:
        pages, outcomes = blind(pages, progress), []
        whole = CombinedProgress(progress, f"Evaluating {pages.method_name}", len(self.probes))
        for probe in self.probes:
            started = time.process_time()
            try:
                search = replace(self.search_for(probe, pages), pose=pose, fonts=tuple(fonts))
                review = pages.review(search, progress=whole)
            except SymbrowserError as error:  # a box with no ink, say
                progress.note(f"Skipped the query {probe.name}: {error}")
            else:
                seconds = time.process_time() - started
                if judgement := judge_pages(review, self.truth, exact=True):
                    outcomes.append(self._outcome(probe, pages, review, judgement, seconds))
            whole.advance()
        if not outcomes:
            raise SymbrowserError(
                "None of the annotated boxes could be searched for. Check that they fit the pages."
            )
        return described(
            Evaluation(pages.method_name, len(self.truth), outcomes, self.left_out, self.sampled_from), pages
        )

    def _outcome(
        self, probe: Probe, pages: PageSearcher, review: Review, judgement: Judgement, seconds: float
    ) -> Outcome:
        others = defaultdict(list)
        for annotation in self.truth:
            if annotation.label != judgement.label:
                others[annotation.page].append(annotation)
        others_boxes = {
            page: np.array([it.box for it in annotations]) for page, annotations in others.items()
        }
        numbers, found, gallery = np.flatnonzero(~judgement.left_out), iter(judgement.found), []
        hits = review.hits(numbers)
        for hit, right in zip(hits, judgement.right[numbers], strict=True):
            assert hit.box is not None
            if right:
                gallery.append(_item(pages, next(found)))
            else:
                under = same_box(hit.box, others_boxes[hit.page]) if hit.page in others_boxes else None
                label = None if under is None else others[hit.page][under].label
                gallery.append(replace(pages.picture(hit.position, hit.box), label=label))
        counted = judgement.right[numbers][[hit.counted for hit in hits]] if hits else np.zeros(0, bool)
        return Outcome(
            probe=probe,
            gallery=gallery,
            ranking=np.arange(len(gallery)),
            curve=judgement.curve,
            seconds=seconds,
            missed=[_item(pages, annotation).name for annotation in judgement.missed],
            counted=(len(counted), int(counted.sum())),
        )


def plan_page_trial(
    pages: PageSearcher,
    truth: Sequence[Annotation],
    *,
    typed: bool = False,
    fonts: Sequence[Path] = (),
    max_queries: int | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> PageTrial:
    """Choose the queries. The labels take turns, so that rare symbols weigh as much as common ones."""
    truth = [box for box in dict.fromkeys(truth) if box.page in pages.manifest.position_by_name]
    sizes = Counter(box.label for box in truth if box.label)
    by_label: dict[str, list[Probe]] = defaultdict(list)
    for probe in typed_probes(sizes, fonts, progress) if typed else ():
        by_label[probe.label].append(probe)
    for position, box in enumerate(() if typed else truth):
        if box.label and sizes[box.label] > 2:
            item = _item(pages, box)
            by_label[box.label].append(Probe(item.name, box.label, item, position, True))
    if not by_label:
        raise SymbrowserError(
            "No label has three boxes on these pages. Add ground truth, such as a boxes.csv."
        )
    rng, groups = np.random.default_rng(seed), [by_label[label] for label in sorted(by_label)]
    shuffled = [
        [groups[at][it] for it in rng.permutation(len(groups[at]))] for at in rng.permutation(len(groups))
    ]
    probes = list(filter(None, chain.from_iterable(zip_longest(*shuffled))))
    chosen = probes[: max_queries or USUAL_QUERIES]
    offered = len(sizes) if typed else len(truth)
    return PageTrial(truth, chosen, offered - len(probes), len(probes) if len(chosen) < len(probes) else 0)


@dataclass(frozen=True)
class SpottingEvaluation:
    map: float
    precision: float
    """Of all the hits that reach the automatic threshold, over all queries."""
    recall: float
    queries: int


def evaluate_spotting(
    index: PageSearcher,
    truth: Sequence[Annotation],
    *,
    queries: int = USUAL_QUERIES,
    seed: int = 0,
    progress: Progress = SILENT,
) -> SpottingEvaluation:
    """Search pages for some of their annotated boxes, as `symbrowser evaluate` does.

    A hit is right if its intersection over union with a box of the same label is at least a half, and no
    better hit has taken that box.

    Args:
        index: From `index_pages`.
        truth: From `read_boxes`.
        queries: How many boxes to search for, among the labels that occur at least three times.
        seed: For choosing them.
        progress: Hears of each query, and may cancel.

    Returns:
        The mean average precision as `map`; and the `precision` and `recall` at the automatic threshold.
    """
    trial = plan_page_trial(index, truth, max_queries=queries, seed=seed)
    evaluation = trial.judge(index, Pose(), progress=progress)
    precision, recall = evaluation.at_threshold or (0.0, 0.0)
    return SpottingEvaluation(evaluation.map, precision, recall, evaluation.queries)


def _item(pages: PageSearcher, annotation: Annotation) -> Item:
    picture = pages.picture(pages.manifest.position_by_name[annotation.page], annotation.box)
    return replace(picture, label=annotation.label)
