"""What five verdicts gain on the items not yet judged."""

import tempfile
from pathlib import Path
from statistics import fmean

import numpy as np

import symbrowser
from tests.benchmarks.measure import Row
from tests.support import query_curve

VERDICTS = 5
QUERIES = 100


def run(data):
    with tempfile.TemporaryDirectory() as scratch:
        for kind in ("symbols", "words"):
            if not data:
                symbrowser.write_sample(kind, Path(scratch, kind, f"generated {kind}"))
            for folder in sorted(((data or Path(scratch)) / kind).iterdir()):
                index = symbrowser.build_index(symbrowser.open_collection(folder), kind=kind)
                if pairs := list(before_and_after(index)):
                    yield Row(
                        f"{folder.name}: unjudged items, before", fmean(pair[0] for pair in pairs), "mAP"
                    )
                    yield Row(
                        f"{folder.name}: after {VERDICTS} verdicts", fmean(pair[1] for pair in pairs), "mAP"
                    )


def before_and_after(index):
    """A simulated user judges the best unjudged hit by its label, five times over."""
    labels = np.array([item.label for item in index.items])
    for own in np.random.default_rng(0).permutation(len(labels))[:QUERIES]:
        example, right = index.items[own].load(), labels == labels[own]
        unjudged, verdicts = index.digests != index.digests[own], {}
        scores = first = index.scores(symbrowser.Query((example,)))
        for _ in range(VERDICTS):
            best = np.argmax(np.where(unjudged, scores, -np.inf))
            verdicts[int(index.digests[best])] = bool(right[best])
            unjudged &= index.digests != index.digests[best]
            scores = index.scores(symbrowser.Query((example,), verdicts=verdicts))
        if right[unjudged].any():
            yield [query_curve(each[unjudged], right[unjudged]).average_precision for each in (first, scores)]
