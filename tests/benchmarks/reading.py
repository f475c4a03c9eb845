"""The reader: what adapting adds and costs, whether its probabilities hold, and many words and pages."""

import os
import random
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import median

import cv2
import numpy as np

import symbrowser
from symbrowser.collection.kinds import guess_kind
from symbrowser.core.arrays import Ragged
from symbrowser.core.patterns import Term
from symbrowser.core.progress import SILENT
from symbrowser.evaluation.judgement import match_boxes
from symbrowser.indexing.build import Recipe
from symbrowser.indexing.manifest import read_manifest
from symbrowser.methods.reader.lexicon import frequencies_in
from symbrowser.search.building import make_searcher
from symbrowser.search.model import Search
from tests.benchmarks.measure import Row, run_command, seconds
from tests.search.sheets import letter

_QUERIES = 200
_BANDS = (0.1, 0.5, 0.9, 1.01)


def run(data):
    with tempfile.TemporaryDirectory() as name:
        scratch, words = Path(name), [word for word in frequencies_in("en") if word.isascii()][:3000]
        lines = [" ".join(random.Random(n).sample(words, 7)) for n in range(30)]
        (scratch / "warm").mkdir()
        cv2.imwrite(str(page := scratch / "warm" / "1.png"), letter(lines)[0])
        symbrowser.index_pages(symbrowser.open_collection(page.parent), kind="words").search(
            page.parent / "1.png"
        )
        for folder in sorted((data / "pages").iterdir()) if data else ():
            if guess_kind(collection := symbrowser.open_collection(folder)) == "words":
                yield from (row._replace(what=f"{folder.name}: {row.what}") for row in on_pages(collection))
        sources = sorted((data / "pages" / "washington").glob("*.jpg")) if data else [page]
        yield from many_words(data / "words" / "washington" if data else None, scratch)
        yield from many_pages(sources, scratch / "many", int(os.environ.get("BENCHMARK_PAGES", "100")))


def on_pages(collection):
    recipe, built = Recipe(kind="words"), {}

    def build(stage, chosen):
        built[stage] = make_searcher(
            collection, read_manifest(collection, SILENT), chosen, SILENT, pages=True
        )

    first = seconds(lambda: build("as shipped", replace(recipe, provisional=True)))
    yield Row("until it is searchable", first / len(collection.items), "s a page")
    yield Row("adapting, and reading again", seconds(lambda: build("adapted", recipe)), "s")
    truth = defaultdict(list)
    for annotation in symbrowser.read_boxes(collection):
        truth[annotation.label].append(annotation)
    present = sorted(word for word in truth if word and len(word) > 3 and word.isalpha())
    absent = [word for word in frequencies_in("en") if len(word) > 3 and word not in truth][:5000]
    present, absent = (random.Random(0).sample(it, min(_QUERIES, len(it))) for it in (present, absent))
    for stage, pages in built.items():
        yield from (row._replace(what=f"{stage}, {row.what}") for row in typed(pages, truth, present, absent))


def typed(pages, truth, present, absent):
    scores, right, precisions, times = [], [], [], []
    for word in present + absent:
        reviews = []
        times.append(seconds(lambda: reviews.append(pages.review(Search(text=word)))))  # noqa: B023
        hits = reviews[0].best(300)
        matches = match_boxes([(hit.page, hit.box) for hit in hits], truth.get(word, []))
        scores.append(np.array([hit.score for hit in hits]))
        right.append(np.array([match is not None for match in matches], bool))
        ranks = np.flatnonzero(right[-1]) + 1
        precisions.append((np.arange(1, len(ranks) + 1) / ranks).sum() / max(len(truth.get(word, [])), 1))
    counted = np.concatenate(
        [its[own >= 0.5] for own, its in zip(scores[: len(present)], right, strict=False)]
    )
    yield Row("typed mAP", np.mean(precisions[: len(present)]), "")
    yield Row("precision of what counts", counted.mean(), "")
    yield Row("recall", counted.sum() / sum(len(truth[word]) for word in present), "")
    yield Row(
        "absent words that count nothing", np.mean([(own < 0.5).all() for own in scores[len(present) :]]), ""
    )
    bands, right = np.digitize(np.concatenate(scores), _BANDS), np.concatenate(right)
    for band in range(1, len(_BANDS)):
        yield Row(f"right among scores from {_BANDS[band - 1]}", right[bands == band].mean(), "")
    yield Row("a typed query, median", 1000 * median(times), "ms")


def many_words(folder, scratch, size=100_000):
    """The readings of a small set, over and over: a typed query's cost does not depend on which they are."""
    if folder is None:
        symbrowser.write_sample("words", folder := scratch / "words")
    index = symbrowser.build_index(symbrowser.open_collection(folder), kind="words")
    frames = index.matcher.codes["frames"]
    codes = {"frames": Ragged.of([frames[n % len(frames)] for n in range(size)])}
    matcher = index.method.matcher(codes, index.dictionary.arrays, {})
    words = sorted({item.label for item in index.items if len(item.label) > 3 and item.label.isalpha()})[::5]
    times = [seconds(lambda word=word: matcher.text_scores([Term(word)])) for word in words]
    yield Row(f"a typed query over {size:,} words, median", 1000 * median(times), "ms")
    yield Row("the slowest", 1000 * max(times[1:]), "ms")


def many_pages(sources, folder, count):
    """Each copy is cut a little differently, so that no line is the same as another."""
    folder.mkdir()
    images = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in sources]
    for number in range(count):
        image, turn = images[number % len(images)], number // len(images)
        cv2.imwrite(str(folder / f"{number}.jpg"), image[turn % 10 :, turn // 10 :])
    duration, memory = run_command("spot", folder, "--text", "orders")
    yield Row(f"{count:,} pages: indexing, adapting and one query", duration / count, "s a page")
    yield Row(f"{count:,} pages: peak memory for that", memory, "GB")
    cv2.imwrite(str(example := folder.with_name("example.png")), images[0][140:250, 510:780])
    duration, memory = run_command("spot", folder, example, "--text", "orders", "--top", 10)
    yield Row(f"{count:,} pages: `spot` by example and typed, cached", duration, "s")
    yield Row(f"{count:,} pages: peak memory for that", memory, "GB")
