"""The two papers' experiments. Each yields its tables and charts again after every result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from symbrowser.collection.model import Collection
from symbrowser.core.errors import SymbrowserError, UsageError
from symbrowser.core.method import Kind, Method
from symbrowser.core.parameters import parameters_of, settings_of, with_settings
from symbrowser.core.progress import SILENT, Progress
from symbrowser.core.report import MARKS_LEGEND, Chart, Record, Report, Table, tabulate
from symbrowser.evaluation.bench import TEST_SHARE, Bench, Protocol, Result, Split
from symbrowser.evaluation.comparison import MEASURES, curves_chart, vector_names
from symbrowser.evaluation.record import command_for
from symbrowser.evaluation.study_results import StudyResults
from symbrowser.evaluation.vectors import read_vectors
from symbrowser.methods.registry import DEFAULTS, entry_named, make_method, methods_for
from symbrowser.synthesis.degradation import Degradation

Methods = Mapping[str, Method[Any]]
Snapshots = Iterator[tuple[list[Table], list[Chart]]]

_FULL_SWEEP = list(product((12, 16), (3, 4, 5))), (0.01, *(step / 50 for step in range(1, 11)))
_COARSE_SWEEP = [(12, 3), (12, 4), (16, 5)], (0.04, 0.07, 0.1, 0.14, 0.2)
_DEGRADATIONS = {
    "angle": ("rotation (degrees)", (0, 15, 45, 90, 180)),
    "scale": ("scale", (0.35, 0.5, 1, 2)),
    "distortion": ("distortion", (0, 0.3, 0.6, 1)),
    "noise": ("noise", (0, 0.25, 0.5, 0.75, 1)),
}
_SHARES = {f"{share}%": share for share in (25, 50, 75, 100)}
_FACTORS = {f"{factor:g}": factor for factor in (0.1, 0.2, 0.4, 0.7, 1.0)}


def _compare(bench: Bench, methods: Methods) -> Snapshots:
    own = {
        name: read_vectors(path, bench.manifest.items, bench.progress)[bench.positions]
        for name, path in vector_names(bench.protocol.vectors).items()
    }
    results: dict[str, list[Result]] = {name: [] for name in [*methods, *own]}
    measures = ("auc_pr", "map", "p_at_1", "milliseconds")
    bench.progress.total = len(bench.splits) * len(results)

    def judge(name: str, split: Split) -> Result:
        if name in methods:
            return bench.judge(methods[name], bench.matcher(methods[name], split), split.trial)
        gallery = own[name][split.training]
        return bench.judge_scores(split.trial, lambda probe: gallery @ own[name][probe.position])

    for split, name in product(bench.splits, results):
        results[name].append(judge(name, split))
        samples = [[[one[measure] for one in row] for measure in measures] for row in results.values()]
        table = tabulate(
            "Scores", "Method", list(results), [MEASURES[measure] for measure in measures], samples
        )
        curves = {
            name: np.mean([one["precision"] for one in row], axis=0) for name, row in results.items() if row
        }
        yield [table], [curves_chart(curves)]


def _parameters(bench: Bench, methods: Methods) -> Snapshots:
    grids, epsilons = _FULL_SWEEP if bench.protocol.full else _COARSE_SWEEP
    rows = {f"{angles} × {radii}": {"angles": angles, "radii": radii} for angles, radii in grids}
    results = StudyResults(
        "Angles × radii", rows, "error bound (epsilon)", [f"{epsilon:g}" for epsilon in epsilons]
    )
    bench.progress.total = len(bench.splits) * len(rows) * len(epsilons)
    for split, row, epsilon in product(bench.splits, rows, epsilons):
        method = with_settings(methods["scip-ksvd"], {**rows[row], "epsilon": epsilon})
        results.add(row, f"{epsilon:g}", bench.judge(method, bench.matcher(method, split), split.trial))
        yield [results.table(contest="table"), results.table("milliseconds")], [results.heat()]


def _robustness(bench: Bench, methods: Methods) -> Snapshots:
    """Only the queries are degraded. Each level is done for all splits at once, and then forgotten."""
    places = {
        field: {f"{level:g}": level for level in levels} for field, (_, levels) in _DEGRADATIONS.items()
    }
    results_by_field = {
        field: StudyResults("Method", methods, _DEGRADATIONS[field][0], places[field]) for field in places
    }
    cells: dict[Degradation | None, list[tuple[StudyResults, str]]] = {None: []}
    for field, results in results_by_field.items():
        for column, level in places[field].items():
            change = Degradation(**{field: level})
            cells.setdefault(None if change == Degradation() else change, []).append((results, column))
    bench.progress.total = len(bench.splits) * len(methods) * len(cells)
    matchers = {}
    for degradation, targets in cells.items():
        for split, (name, method) in product(bench.splits, methods.items()):
            if degradation is None:
                matchers[name, split.seed] = bench.matcher(method, split)
            result = bench.judge(method, matchers[name, split.seed], split.trial, degradation)
            for results, column in targets:
                results.add(name, column, result)
            yield (
                [results.table() for results in results_by_field.values()],
                [results_by_field[field].lines(places[field]) for field in results_by_field],
            )
        bench.forget()


def _unseen(bench: Bench, methods: Methods) -> Snapshots:
    """Half of the classes give the queries, and the dictionary learns from the other half alone."""
    results = StudyResults("Method", methods, "share of the training set (%)", [*_SHARES, "seen"])
    bench.progress.total = len(bench.splits) * len(methods) * (len(_SHARES) + 1)
    bench.progress.note(
        "The queries come from half of the classes, which only the 'seen' dictionary learns from."
    )
    for split in bench.splits:
        rng = np.random.default_rng(split.seed)
        classes = list(dict.fromkeys(probe.label for probe in split.trial.probes))
        unseen = {classes[number] for number in rng.permutation(len(classes))[: max(len(classes) // 2, 1)]}
        trial = replace(split.trial, probes=[probe for probe in split.trial.probes if probe.label in unseen])
        others = rng.permutation(
            [number for number in split.training if bench.items[number].label not in unseen]
        )
        if not len(others):
            raise SymbrowserError("Keeping a class out of training leaves nothing. Use two classes or more.")
        subsets = {column: others[: max(len(others) * share // 100, 1)] for column, share in _SHARES.items()}
        for (name, method), (column, subset) in product(
            methods.items(), {**subsets, "seen": split.training}.items()
        ):
            matcher = bench.matcher(method, split, bench.dictionary(method, split, subset))
            results.add(name, column, bench.judge(method, matcher, trial))
            yield [results.table(contest="row")], [results.lines(_SHARES)]


def _compression(bench: Bench, methods: Methods) -> Snapshots:
    feature_sets = parameters_of(methods["schmm"])["features"].choices
    results = StudyResults("Features", feature_sets, "compression factor", [*_FACTORS, "DTW"])
    bench.progress.total = len(bench.splits) * len(feature_sets) * (len(_FACTORS) + 1)
    for split, features in product(bench.splits, feature_sets):
        schmm, dtw = (with_settings(methods[name], {"features": features}) for name in ("schmm", "dtw"))
        vocabulary = bench.dictionary(schmm, split)
        variants = {
            column: with_settings(schmm, {"compression": factor}) for column, factor in _FACTORS.items()
        }
        for column, method in (variants | {"DTW": dtw}).items():
            matcher = bench.matcher(method, split, None if method is dtw else vocabulary)
            results.add(features, column, bench.judge(method, matcher, split.trial))
            tables = [results.table(contest="row"), results.table("milliseconds")]
            yield tables, [results.lines(_FACTORS), results.lines(_FACTORS, "milliseconds")]


@dataclass(frozen=True)
class Study:
    title: str
    summary: str
    run: Callable[[Bench, Methods], Snapshots]
    methods: Mapping[Kind, Sequence[str]]
    """The usual methods, for each kind that the study suits."""
    varies: tuple[str, ...] = ()
    """The parameters that it sweeps. A study that has any is about its own methods and takes no others."""


def _all(kind: Kind) -> list[str]:
    return [entry.name for entry in methods_for(kind)]


STUDIES = {
    "compare": Study(
        "Methods side by side",
        "The paper's table 5: every method on the same splits.",
        _compare,
        {"symbols": _all("symbols"), "words": _all("words")},
    ),
    "parameters": Study(
        "Parameters",
        "The paper's tables 1 to 4: the histogram's size against the error bound.",
        _parameters,
        {"symbols": ["scip-ksvd"]},
        ("angles", "radii", "epsilon"),
    ),
    "robustness": Study(
        "Robustness",
        "The paper's section 6.3: queries that are turned, rescaled, distorted or noisy.",
        _robustness,
        {
            "symbols": [DEFAULTS["symbols"], "scip-ksvd", "scip-kmeans", "zernike-low", "gfd"],
            "words": _all("words"),
        },
    ),
    "unseen": Study(
        "Unseen classes",
        "The paper's table 6: dictionaries that never saw the queries' classes.",
        _unseen,
        {"symbols": ["scip-ksvd", "sift-ksvd"], "words": ["schmm"]},
    ),
    "compression": Study(
        "Compression",
        "The poster's section 5: SC-HMM with fewer states, beside DTW, for three feature sets.",
        _compression,
        {"words": ["schmm", "dtw"]},
        ("features", "compression"),
    ),
}


def run_study(
    name: str, collection: Collection, protocol: Protocol, progress: Progress = SILENT
) -> Iterator[Report]:
    """Yield the report as it fills in; the last one is complete."""
    study = STUDIES[name]
    methods = _methods(name, protocol)
    bench = Bench(collection, protocol, progress)
    command = command_for(
        ["experiment", name],
        collection,
        kind=protocol.kind,
        method=protocol.methods,
        set=[f"{parameter}={value}" for parameter, value in protocol.settings.items()],
        vectors=[path.absolute() for path in protocol.vectors],
        repeats=protocol.repeats,
        max_items=protocol.max_items,
        full=protocol.full,
        seed=protocol.seed,
    )
    fixed = {
        each: {
            parameter: value
            for parameter, value in settings_of(method).items()
            if parameter not in study.varies
        }
        for each, method in methods.items()
    }
    splits = "one random split" if protocol.repeats == 1 else f"{protocol.repeats} random splits"
    rules = (
        f"Means over {splits} of {len(bench.items):,} items, in which "
        f"{TEST_SHARE:.0%} query the rest. {MARKS_LEGEND}"
    )
    for tables, charts in study.run(bench, methods):
        whole = bench.progress
        unfinished = [f"Unfinished: {whole.done} of {whole.total} runs."] * (whole.done < whole.total)
        title = f"{study.title} on {collection.path.name}"
        yield Report(
            title, Record(command, protocol.seed, fixed), tables, charts, [*unfinished, rules, *whole.notes]
        )


def _methods(name: str, protocol: Protocol) -> Methods:
    study = STUDIES[name]
    if protocol.kind not in study.methods:
        raise UsageError(f"The {name} study is not for {protocol.kind}: choose another, or another kind.")
    if study.varies and (protocol.methods or set(study.varies) & set(protocol.settings)):
        raise UsageError(
            f"The {name} study chooses its method and {', '.join(study.varies)}: leave them out."
        )
    if (protocol.vectors and name != "compare") or (protocol.full and name != "parameters"):
        raise UsageError("Only compare takes your own vectors, and only parameters has a full sweep.")
    methods = {each: make_method(each) for each in protocol.methods or study.methods[protocol.kind]}
    for each, method in methods.items():
        if entry_named(each).kind != protocol.kind:
            raise UsageError(f"{each} is not a method for {protocol.kind}: choose another.")
        if name == "unseen" and not method.training_images:
            raise UsageError(f"{each} has no dictionary to keep classes from: choose another method.")
        own = {
            parameter: value
            for parameter, value in protocol.settings.items()
            if parameter in parameters_of(method)
        }
        methods[each] = with_settings(method, own)
    for parameter in protocol.settings:
        if not any(parameter in parameters_of(method) for method in methods.values()):
            raise UsageError(
                f"None of the study's methods has a parameter '{parameter}': see 'symbrowser methods'."
            )
    return methods
