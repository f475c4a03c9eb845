"""The default methods on generated collections of growing size, by command, API and window."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

import symbrowser
from symbrowser.synthesis.degradation import Degradation, degrade
from tests.benchmarks.measure import Row, run_command, seconds
from tests.benchmarks.window import drive

PUBLIC_SETS = {"symbols": "omniglot", "words": "washington"}
LONG_SHORTLIST = 5000


def run(data):
    sizes = [int(size) for size in os.environ["BENCHMARK_ITEMS"].split(",")]
    for kind in PUBLIC_SETS:
        for size in sizes:
            with tempfile.TemporaryDirectory() as scratch:
                folder = Path(scratch, kind)
                symbrowser.write_sample(kind, folder, count=size, seed=size)
                rows = list(measure(kind, folder, size))
                yield from (row._replace(what=f"{size:,} {kind}: {row.what}") for row in rows)
                if data and size == max(sizes):
                    yield from mix(kind, folder, data / kind / PUBLIC_SETS[kind])


def measure(kind, folder, size):
    duration, memory = run_command("index", folder, "--kind", kind)
    yield Row("indexing, all told", size / duration, "images/s")
    yield Row("peak memory, indexing", memory, "GB")
    duration, memory = run_command("query", folder, next(folder.rglob("*.png")), "--kind", kind)
    yield Row("`symbrowser query`, cached", duration, "s")
    yield Row("peak memory, searching", memory, "GB")
    index, rng = (
        symbrowser.build_index(symbrowser.open_collection(folder), kind=kind),
        np.random.default_rng(0),
    )
    queries = [
        degrade(item.load(), Degradation(distortion=0.1), rng) for item in index.items[:: max(1, size // 30)]
    ]
    yield Row("query, median", 1000 * median(seconds(lambda: index.search(image)) for image in queries), "ms")  # noqa: B023
    figures = drive("browse", folder)
    yield Row("launch to first results, cached", figures["results"], "s")
    yield Row("click to results, median", figures["Click to results, median"], "ms")
    yield Row("longest stall", max(value for what, value in figures.items() if "stall" in what), "ms")


def mix(kind, folder, public):
    """Hide a public set among the generated items, and see what the shortlist costs it there."""
    generated = symbrowser.open_collection(folder, labels="none")
    mixed = replace(generated, items=generated.items + symbrowser.open_collection(public).items)
    for title, settings in (
        ("usual shortlist", {}),
        (f"shortlist of {LONG_SHORTLIST:,}", {"shortlist": LONG_SHORTLIST}),
    ):
        index = symbrowser.build_index(mixed, kind=kind, settings=settings)
        yield Row(
            f"{public.name} among {len(generated.items):,} others, {title}",
            symbrowser.evaluate(index, max_queries=150).map,
            "mAP",
        )
