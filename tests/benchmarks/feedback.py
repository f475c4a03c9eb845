"""What verdicts gain: in the ranking of what is not yet judged, and in the count."""

import tempfile
from pathlib import Path
from statistics import fmean

import numpy as np

import symbrowser
from symbrowser.evaluation.annotated import plan_page_trial
from symbrowser.evaluation.judgement import judge_cutouts, judge_pages
from symbrowser.evaluation.metrics import curve_of
from symbrowser.search.counting import questions_of
from symbrowser.search.model import Example, Search
from tests.benchmarks.measure import Row, shape_method

VERDICTS = 5
QUERIES = 100
PAGE_QUERIES = 20


def run(data):
    with tempfile.TemporaryDirectory() as scratch:
        for part, sample in (("symbols", "symbols"), ("words", "words"), ("pages", "drawings")):
            if not data:
                symbrowser.write_sample(sample, Path(scratch, part, f"generated {sample}"))
            for folder in sorted(((data or Path(scratch)) / part).iterdir()):
                yield from measure(
                    f"{part}/{folder.name}", *trial_on(symbrowser.open_collection(folder), part)
                )


def trial_on(collection, part):
    if part == "pages":
        index, truth = (
            symbrowser.index_pages(collection, shape_method(collection)),
            symbrowser.read_boxes(collection),
        )
        trial = plan_page_trial(index, truth, max_queries=PAGE_QUERIES)
        searches = [trial.search_for(probe, index) for probe in trial.probes]
        return index, searches, lambda review: judge_pages(review, truth, exact=True)
    index = symbrowser.build_index(collection, "dense-word" if part == "words" else None, kind=part)
    chosen = np.random.default_rng(0).permutation(len(index.items))[:QUERIES]
    return index, [Search((Example.of_item(index.items[at]),)) for at in chosen], judge_cutouts


def measure(name, index, searches, judge):
    counts, rankings = [], []
    for search in searches:
        found = index.find_all(search.query)
        first = index.reviewed(search, found)
        if len(judge(first).curve.ranks):
            counts.append(
                [f1(it, judge(it)) for it in (first, reviewed(index, found, first, judge, most_doubtful))]
            )
            last = reviewed(index, found, first, judge, best)
            pair = [unjudged_precision(it, judge(it), last.judged) for it in (first, last)]
            rankings += [pair] if pair[0] and not index.holds_pages else []
    for what, pairs, unit in (("count", counts, "F1"), ("unjudged items", rankings, "mAP")):
        for when, values in zip(
            ("before", f"after {VERDICTS} verdicts"), zip(*pairs, strict=True), strict=False
        ):
            yield Row(f"{name}: {what}, {when}", fmean(values), unit)


def best(review):
    return review.best(VERDICTS + 2)


def most_doubtful(review):
    return questions_of([(review, review.reportable())])


def reviewed(index, found, review, judge, choose):
    """A simulated user judges by the labels, each time the first unjudged hit that `choose` offers."""
    for _ in range(VERDICTS):
        judgement = judge(review)
        for hit in choose(review):
            if hit.verdict is None and not judgement.left_out[hit.rank - 1]:
                search = review.search.judged({hit.region: bool(judgement.right[hit.rank - 1])})
                review = index.reviewed(search, found)
                break
    return review


def f1(review, judgement):
    counted = review.counts[review.order] & ~judgement.left_out
    return 2 * np.sum(counted & judgement.right) / (counted.sum() + len(judgement.curve.ranks))


def unjudged_precision(review, judgement, judged):
    return curve_of(
        judgement.right[~judgement.left_out & ~np.isin(review.order, list(judged))]
    ).average_precision
