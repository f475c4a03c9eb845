"""How well a method ranks a labelled collection."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from symbrowser.collection.listing import natural_key
from symbrowser.collection.model import Collection
from symbrowser.core.arrays import Array
from symbrowser.core.errors import SymbrowserError, UsageError
from symbrowser.core.item import Item
from symbrowser.core.method import Pose
from symbrowser.core.parallel import parallel_map
from symbrowser.core.parameters import Value, settings_of
from symbrowser.core.progress import SILENT, Progress
from symbrowser.core.report import Ranking
from symbrowser.evaluation.fairness import blind
from symbrowser.evaluation.metrics import RECALL_LEVELS, Curve, curve_of, ranked
from symbrowser.indexing.manifest import Manifest, read_manifest
from symbrowser.search.cutouts import CutoutSearcher
from symbrowser.search.model import Query
from symbrowser.search.searcher import Searcher

_MOST_PAIRS = 25_000_000
"""Queries times items: beyond it, the queries are a sample."""
_FEWEST_SAMPLED = 200
_SHORTEST_TYPED = 3


class Probe(NamedTuple):
    """A query whose class is known."""

    name: str
    label: str
    item: Item | None
    """None for a typed word."""
    position: int
    """Among the items of its own collection."""
    in_gallery: bool


@dataclass(frozen=True)
class Outcome:
    probe: Probe
    gallery: Sequence[Item]
    """The cut-outs or, on pages, the query's own hits, each with the label of the box that it lies on."""
    ranking: Array
    """The gallery's positions, best first, without the query's own."""
    curve: Curve
    seconds: float
    """Of processor time."""
    missed: Sequence[str] = ()
    """The names of the matches that were not ranked at all."""
    counted: tuple[int, int] | None = None
    """On pages: how many hits reach the automatic threshold, and how many of those are right."""

    def hits(self, count: int | None = None) -> list[Item]:
        return [self.gallery[position] for position in self.ranking[:count].tolist()]


@dataclass(frozen=True)
class Evaluation:
    """One method's results. Every measure is a mean over the queries; the manual states the rules.

    Attributes:
        map: Mean average precision.
        auc_pr: The area under the precision-recall curve.
        p_at_1: The share of right first hits; likewise `p_at_5` and `p_at_10`.
        bullseye: The share of a class that is found within twice its size.
        precision: The mean curve, at each level of `recall`.
        queries: How many there were.
    """

    method: str
    items: int
    """How many cut-outs or annotated boxes there were to find."""
    outcomes: Sequence[Outcome] = field(repr=False)
    left_out: int = 0
    """Queries with no label, or with no match to find."""
    sampled_from: int = 0
    """How many queries there were to choose from, if these are a sample."""
    settings: Mapping[str, Value] = field(default_factory=dict)
    dictionary: str = ""
    """The title of the one that was used."""

    @property
    def queries(self) -> int:
        return len(self.outcomes)

    @cached_property
    def map(self) -> float:
        return fmean(outcome.curve.average_precision for outcome in self.outcomes)

    @cached_property
    def auc_pr(self) -> float:
        return fmean(outcome.curve.auc_pr for outcome in self.outcomes)

    @property
    def p_at_1(self) -> float:
        return self.precision_at(1)

    @property
    def p_at_5(self) -> float:
        return self.precision_at(5)

    @property
    def p_at_10(self) -> float:
        return self.precision_at(10)

    def precision_at(self, count: int) -> float:
        return fmean(outcome.curve.precision_at(count) for outcome in self.outcomes)

    @cached_property
    def bullseye(self) -> float:
        return fmean(outcome.curve.bullseye(with_query=outcome.probe.in_gallery) for outcome in self.outcomes)

    @property
    def milliseconds(self) -> float:
        return 1000 * fmean(outcome.seconds for outcome in self.outcomes)

    @property
    def recall(self) -> Array:
        return RECALL_LEVELS

    @cached_property
    def precision(self) -> Array:
        """The mean interpolated precision at each level of `recall`."""
        return np.mean([outcome.curve.interpolated for outcome in self.outcomes], axis=0)

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.left_out:
            noun = "query" if self.left_out == 1 else "queries"
            reason = "for want of a label or of a match to find"
            if self.outcomes[0].probe.item is None:
                reason = "as typed words need three letters or more, two occurrences and a font"
            notes.append(f"{self.left_out:,} {noun} left out, {reason}.")
        if self.sampled_from:
            notes.append(f"The queries are a seeded sample: {self.queries:,} of {self.sampled_from:,}.")
        if at_threshold := self.at_threshold:
            notes.append(
                "At the automatic threshold, precision is {:.2f} and recall {:.2f}.".format(*at_threshold)
            )
        return notes

    @property
    def at_threshold(self) -> tuple[float, float] | None:
        """On pages, the precision and recall of all the hits that count by themselves."""
        counts = [outcome.counted for outcome in self.outcomes if outcome.counted]
        if not counts:
            return None
        counted, right = map(sum, zip(*counts, strict=True))
        return right / max(counted, 1), right / sum(len(outcome.curve.ranks) for outcome in self.outcomes)

    def by_class(self) -> dict[str, "Evaluation"]:
        groups = defaultdict(list)
        for outcome in self.outcomes:
            groups[outcome.probe.label].append(outcome)
        return {
            label: Evaluation(self.method, self.items, groups[label])
            for label in sorted(groups, key=natural_key)
        }

    def first_hits(self) -> Counter[tuple[str, str | None]]:
        """Count the pairs of a query's class and its first hit's."""
        return Counter(
            (one.probe.label, next((hit.label for hit in one.hits(1)), None)) for one in self.outcomes
        )

    def rankings(self) -> Iterator[Ranking]:
        """Rankings are whole and lack the query itself, so that an outside evaluator gets our figures."""
        for outcome in self.outcomes:
            names, ranks = [hit.name for hit in outcome.hits()], outcome.curve.ranks
            found = [names[int(rank) - 1] for rank in ranks[np.isfinite(ranks)]]
            yield Ranking(self.method, outcome.probe.name, names, sorted([*found, *outcome.missed]))

    def best_first(self) -> list[int]:
        """Return the outcomes' numbers, by falling average precision."""
        return sorted(range(self.queries), key=lambda number: -self.outcomes[number].curve.average_precision)


@dataclass(frozen=True)
class Trial:
    """Queries and a gallery, on which any number of methods can be judged alike."""

    gallery: Sequence[Item]
    digests: Array
    probes: Sequence[Probe]
    left_out: int = 0
    sampled_from: int = 0

    def judge(
        self,
        method: str,
        score: Callable[[Probe], Array],
        progress: Progress = SILENT,
    ) -> Evaluation:
        """`score` gives a query one number for each item of the gallery, and is called from any thread."""
        numbers: dict[str | None, int] = {}
        classes = np.array([numbers.setdefault(item.label, len(numbers)) for item in self.gallery])

        def outcome(probe: Probe) -> Outcome:
            started = time.thread_time()
            scores = score(probe)
            seconds = time.thread_time() - started
            relevant = classes == numbers[probe.label]
            ranking = ranked(scores, relevant, self.digests).astype(np.int32)
            if probe.in_gallery:
                ranking = ranking[ranking != probe.position]
            return Outcome(probe, self.gallery, ranking, curve_of(relevant[ranking]), seconds)

        outcomes = []
        for answered in parallel_map(outcome, self.probes):
            outcomes.append(answered)
            progress(f"Evaluating {method}", len(outcomes), len(self.probes))
        return Evaluation(method, len(self.gallery), outcomes, self.left_out, self.sampled_from)


def plan_trial(
    gallery: Manifest,
    *,
    queries: Collection | None = None,
    typed: bool = False,
    fonts: Sequence[Path] = (),
    max_queries: int | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Trial:
    """Choose the queries; see `evaluate`."""
    if typed and queries is not None:
        raise UsageError("Typed queries come from the labels: leave out the collection of queries.")
    if max_queries is not None and max_queries < 1:
        raise UsageError(f"max_queries cannot be {max_queries}: give 1 or more.")
    sizes = Counter(item.label for item in gallery.items if item.label is not None)
    if typed:
        probes, offered = typed_probes(sizes, fonts, progress), len(sizes)
    else:
        source = gallery if queries is None else read_manifest(queries, progress)
        for file in source.skipped if source is not gallery else ():
            progress.note(f"Skipped the query {file.name}: {file.reason}")
        # In digest order, so that a sample does not depend on names.
        candidates = ((source.items[at], at) for at in np.argsort(source.digests, kind="stable").tolist())
        probes = [
            Probe(item.name, item.label, item, position, source is gallery)
            for item, position in candidates
            if item.label is not None and sizes[item.label] > (source is gallery)
        ]
        offered = len(source.items)
    if not probes:
        raise SymbrowserError(
            "No query has a match to find. Label the images, with class folders or a labels.csv, so that "
            "some share a class."
        )
    limit = max_queries or max(_MOST_PAIRS // len(gallery.items), _FEWEST_SAMPLED)
    chosen = [probes[number] for number in np.random.default_rng(seed).permutation(len(probes))[:limit]]
    chosen.sort(key=lambda probe: probe.position)
    sampled_from = len(probes) if len(chosen) < len(probes) else 0
    return Trial(gallery.items, gallery.digests, chosen, offered - len(probes), sampled_from)


def typed_probes(sizes: Mapping[str, int], fonts: Sequence[Path], progress: Progress) -> list[Probe]:
    from symbrowser.synthesis.text import render_word

    words = sorted(word for word, size in sizes.items() if len(word) >= _SHORTEST_TYPED and size > 1)
    probes, refusals = [], []
    for position, word in enumerate(words):
        progress("Checking the words", position, len(words))
        try:
            render_word(word, fonts)
            probes.append(Probe(word, word, None, position, False))
        except SymbrowserError as refusal:
            refusals.append(refusal)
    if refusals and not probes:
        raise refusals[0]
    if refusals:
        progress.note(f"{len(refusals)} of the words cannot be typed. {refusals[0]}")
    return probes


def judge_index(
    trial: Trial, index: CutoutSearcher, pose: Pose, fonts: Sequence[Path] = (), progress: Progress = SILENT
) -> Evaluation:
    index = blind(index, progress)
    # A copy that remembers no earlier answers, or the times would be too good.
    index = CutoutSearcher(index.collection, index.manifest, index.index)

    def score(probe: Probe) -> Array:
        if probe.item is None:
            return index.scores(Query(text=probe.name, fonts=tuple(fonts)))
        return index.scores(Query((probe.item.load(),), pose=pose))

    return described(trial.judge(index.method_name, score, progress), index)


def described(evaluation: Evaluation, searcher: Searcher) -> Evaluation:
    """Add the parameters and the dictionary that made a result."""
    if (ranker := searcher.cutouts) is None:
        return evaluation
    title = ranker.dictionary.title if ranker.method.training_images else ""
    return replace(evaluation, settings=settings_of(ranker.method), dictionary=title)


def evaluate(
    index: CutoutSearcher,
    *,
    queries: Collection | None = None,
    typed: bool = False,
    fonts: Sequence[Path] = (),
    pose: Pose | None = None,
    max_queries: int | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Evaluation:
    """Let each labelled item query the others, through the same search that users get.

    Args:
        index: From `build_index`, of a collection with labels. For pages, see `evaluate_spotting`.
        queries: Another labelled collection, whose images are the queries instead.
        typed: Query with the labels as text: those of three or more letters that occur at least twice.
        fonts: Font files to render typed queries in, beside the built-in hands.
        pose: Whether turned and mirrored copies are wanted; by default both are.
        max_queries: Beyond this many, the queries are a sample. By default that happens above 5,000 items.
        seed: For that sample.
        progress: Hears of each query, and may cancel.

    Returns:
        The measures, such as `map`.
    """
    trial = plan_trial(
        index.manifest,
        queries=queries,
        typed=typed,
        fonts=fonts,
        max_queries=max_queries,
        seed=seed,
        progress=progress,
    )
    return judge_index(trial, index, pose or Pose(), fonts, progress)
