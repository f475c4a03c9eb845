"""One collection, the same queries, any number of methods: `symbrowser evaluate` and the Evaluate view."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from symbrowser.collection.boxes import read_boxes
from symbrowser.collection.opening import open_collection
from symbrowser.core.arrays import Array
from symbrowser.core.errors import UsageError
from symbrowser.core.method import Pose
from symbrowser.core.parameters import parameters_of
from symbrowser.core.progress import SILENT, Progress
from symbrowser.core.report import (
    Column,
    Heat,
    Lines,
    Rankings,
    Record,
    Report,
    Strip,
    Table,
    tabulate,
)
from symbrowser.evaluation.annotated import PageTrial, plan_page_trial
from symbrowser.evaluation.metrics import RECALL_LEVELS
from symbrowser.evaluation.record import command_for
from symbrowser.evaluation.retrieval import Evaluation, Outcome, Probe, Trial, judge_index, plan_trial
from symbrowser.evaluation.vectors import read_vectors
from symbrowser.indexing.build import Recipe
from symbrowser.search.building import make_searcher
from symbrowser.search.cutouts import CutoutSearcher
from symbrowser.search.pages import PageSearcher
from symbrowser.search.searcher import Searcher

MEASURES = {
    "map": Column("mAP"),
    "auc_pr": Column("AUC-PR"),
    "p_at_1": Column("P@1"),
    "p_at_5": Column("P@5"),
    "p_at_10": Column("P@10"),
    "bullseye": Column("Bullseye"),
    "milliseconds": Column("ms a query", 1, merit=False),
}
_CONFUSION_CLASSES = 100
_EXTREMES = 3
_HITS_SHOWN = 8


@dataclass(frozen=True)
class Comparison:
    """The fields that `evaluate` also has mean the same here."""

    also: tuple[str, ...] = ()
    """Methods to judge beside the index's, with their default parameters."""
    vectors: tuple[Path, ...] = ()
    queries: Path | None = None
    typed: bool = False
    fonts: tuple[Path, ...] = ()
    pose: Pose = field(default_factory=Pose)
    max_queries: int | None = None
    seed: int = 0
    dictionary: str | None = None
    """The index's dictionary file, for the record."""


def compare(
    searcher: Searcher,
    request: Comparison,
    progress: Progress = SILENT,
    known: Mapping[str, Evaluation] | None = None,
) -> Iterator[Evaluation]:
    """Yield the searcher's evaluation, then each contender's. Those `known`, by name, are not redone."""
    if searcher.holds_pages and (request.vectors or request.queries):
        raise UsageError(
            "On pages the queries are annotated boxes, or their labels typed. Use --boxes for others."
        )
    if request.vectors and (request.typed or request.queries):
        raise UsageError("Your own vectors cover only the collection's items, so the queries must be those.")
    if request.typed and searcher.kind != "words":
        raise UsageError(f"{searcher.method_name} searches symbols: typed queries need a method for words.")
    known, collection, manifest = known or {}, searcher.collection, searcher.manifest
    own = {
        name: read_vectors(path, searcher.items, progress)
        for name, path in vector_names(request.vectors).items()
    }
    trial = _plan(searcher, request, progress)
    for name in dict.fromkeys((searcher.method_name, *request.also)):
        if name in known:
            yield known[name]
            continue
        judged, recipe = searcher, Recipe(name, searcher.kind, seed=request.seed)
        if name != searcher.method_name:
            judged = make_searcher(collection, manifest, recipe, progress, pages=searcher.holds_pages)
        if isinstance(trial, PageTrial):
            assert isinstance(judged, PageSearcher)
            yield trial.judge(judged, request.pose, request.fonts, progress)
        else:
            assert isinstance(judged, CutoutSearcher)
            yield judge_index(trial, judged, request.pose, request.fonts, progress)
    for name, vectors in own.items():
        assert isinstance(trial, Trial)
        yield trial.judge(name, partial(_cosines, vectors), progress)


def _plan(searcher: Searcher, request: Comparison, progress: Progress) -> Trial | PageTrial:
    choices: dict[str, Any] = {
        name: getattr(request, name) for name in ("typed", "fonts", "max_queries", "seed")
    }
    if isinstance(searcher, PageSearcher):
        return plan_page_trial(
            searcher, read_boxes(searcher.collection, progress), progress=progress, **choices
        )
    queries = open_collection(request.queries) if request.queries else None
    if queries and (queries.path, queries.cut) == (searcher.collection.path, searcher.collection.cut):
        queries = None  # or every query would find itself first
    return plan_trial(searcher.manifest, queries=queries, progress=progress, **choices)


def _cosines(vectors: Array, probe: Probe) -> Array:
    return vectors @ vectors[probe.position]


def vector_names(paths: Sequence[Path]) -> dict[str, Path]:
    """Call each file by its name or, where two share one, by its path."""
    names = [path.name for path in dict.fromkeys(paths)]
    return {path.name if names.count(path.name) == 1 else str(path): path for path in paths}


def measures_of(evaluation: Evaluation) -> dict[str, float]:
    return {name: getattr(evaluation, name) for name in MEASURES}


def comparison_report(searcher: Searcher, request: Comparison, evaluations: Sequence[Evaluation]) -> Report:
    """The confusion picture and the best and worst queries are those of the first evaluation."""
    methods = [evaluation.method for evaluation in evaluations]
    scores = [[[value] for value in measures_of(evaluation).values()] for evaluation in evaluations]
    first, ranker = evaluations[0], searcher.cutouts
    declared = parameters_of(ranker.method) if ranker else {}
    command = command_for(
        ["evaluate"],
        searcher.collection,
        pages=searcher.holds_pages,
        kind=None if ranker else searcher.kind,
        method=ranker and ranker.method_name,
        set=[f"{name}={value}" for name, value in first.settings.items() if value != declared[name].default],
        dictionary=request.dictionary,
        also=request.also,
        vectors=[path.absolute() for path in request.vectors],
        queries=request.queries and request.queries.absolute(),
        typed=request.typed,
        font=[path.absolute() for path in request.fonts],
        no_rotation=not request.pose.rotation,
        no_mirror=not request.pose.mirror,
        max_queries=request.max_queries,
        seed=request.seed,
    )
    source = (
        f"queries from {request.queries.name}" if request.queries else "typed " * request.typed + "queries"
    )
    dictionaries = {one.method: one.dictionary for one in evaluations if one.dictionary}
    against = f"{first.items:,} annotated boxes" if searcher.holds_pages else f"{first.items:,} items"
    return Report(
        f"Retrieval on {searcher.collection.path.name}",
        Record(command, request.seed, {one.method: one.settings for one in evaluations}, dictionaries),
        [tabulate("Scores", "Method", methods, list(MEASURES.values()), scores), _class_table(evaluations)],
        [
            curves_chart({one.method: one.precision for one in evaluations}),
            confusion_chart(first),
            extremes_chart(first),
        ],
        [f"{first.queries:,} {source} against {against}.", *first.notes],
    )


def curves_chart(precisions: Mapping[str, Array]) -> Lines:
    return Lines(
        title="Precision and recall",
        x_label="Recall",
        y_label="Precision",
        x=RECALL_LEVELS,
        series=precisions,
    )


def strip_of(caption: str, outcome: Outcome, count: int = _HITS_SHOWN) -> Strip:
    hits = outcome.hits(count)
    probe = outcome.probe
    return Strip(caption, probe.item or probe.name, [(hit, hit.label == probe.label) for hit in hits])


def _class_table(evaluations: Sequence[Evaluation]) -> Table:
    groups = [evaluation.by_class() for evaluation in evaluations]
    columns = [Column("Queries", 0, merit=False), *(Column(one.method) for one in evaluations)]
    samples: list[list[list[float]]] = [
        [[part.queries], *([group[label].map] for group in groups)] for label, part in groups[0].items()
    ]
    return tabulate("mAP by class", "Class", list(groups[0]), columns, samples, "row")


def confusion_chart(evaluation: Evaluation) -> Heat:
    """Beyond a hundred classes the picture would be specks, so it keeps those with the most queries."""
    groups = evaluation.by_class()
    commonest = set(sorted(groups, key=lambda label: -groups[label].queries)[:_CONFUSION_CLASSES])
    rows = [label for label in groups if label in commonest]
    numbers: dict[str | None, int] = {label: number for number, label in enumerate(rows)}
    shares = np.zeros((len(rows), len(rows) + 1))
    for (label, found), count in evaluation.first_hits().items():
        if label in numbers:
            shares[numbers[label], numbers.get(found, -1)] += count / groups[label].queries
    columns = [*rows, "(other)"] if shares[:, -1].any() else rows
    scope = f", the {len(rows)} commonest of {len(groups):,} classes" if len(rows) < len(groups) else ""
    return Heat(
        title=f"Confusion: {evaluation.method}{scope}",
        x_label="Class of the first hit",
        y_label="Class of the query",
        rows=rows,
        columns=columns,
        values=shares[:, : len(columns)],
    )


def extremes_chart(evaluation: Evaluation) -> Rankings:
    """The best come from different classes, since perfect scores are often many and alike."""
    ordered = [evaluation.outcomes[number] for number in evaluation.best_first()]
    best = list(dict.fromkeys(one.probe.label for one in ordered))[:_EXTREMES]
    chosen = [next(one for one in ordered if one.probe.label == label) for label in best]
    chosen += [one for one in ordered[-_EXTREMES:] if all(one is not other for other in chosen)]
    strips = [strip_of(f"AP {one.curve.average_precision:.2f}", one) for one in chosen]
    return Rankings(title=f"Best and worst queries: {evaluation.method}", strips=strips)
