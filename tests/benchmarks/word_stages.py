"""What each stage of dense-word adds, and how it treats other hands, outside queries and small classes."""

import tempfile
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

import symbrowser
from symbrowser.methods.dense_word.word_method import DenseWord
from tests.benchmarks.dense_shape import Bench
from tests.benchmarks.measure import Row

DEFAULT = DenseWord()
PLAIN = replace(DEFAULT, sizes=False, neighbours=0)
STAGES = {
    "signatures alone": replace(PLAIN, even_spacing=False, lessons="none", shortlist=0),
    "with alignment": replace(PLAIN, even_spacing=False, lessons="none"),
    "with even spacing": replace(PLAIN, lessons="none"),
    "learning from copies": replace(PLAIN, lessons="copies"),
    "learning from neighbours": PLAIN,
    "with other sizes": replace(DEFAULT, neighbours=0),
    "with diffusion (the default)": DEFAULT,
}


def run(data):
    for name, images, labels in labelled_sets(data):
        for check in (stages, other_hands, outside_queries, small_classes):
            yield from (row._replace(what=f"{name}: {row.what}") for row in check(images, labels))


def labelled_sets(data):
    with tempfile.TemporaryDirectory() as scratch:
        symbrowser.write_sample("words", Path(scratch, "generated"), count=1200)
        for folder in [*(sorted((data / "words").iterdir()) if data else []), Path(scratch, "generated")]:
            items = symbrowser.open_collection(folder).items
            items = [items[number] for number in np.random.default_rng(0).permutation(len(items))]
            yield folder.name, [item.load() for item in items], np.array([item.label for item in items])


def stages(images, labels):
    benches = {}
    for name, method in STAGES.items():
        indexed = replace(DEFAULT, even_spacing=method.even_spacing, lessons=method.lessons)
        if indexed not in benches:
            benches = {indexed: Bench(indexed, images, labels)}
        mean, first = benches[indexed].inside(method)
        yield Row(name, mean, "mAP")
        yield Row(name, first, "precision at 1")
    yield Row(
        "indexing, without decoding", 1000 * benches[DEFAULT].seconds / len(images), "processor ms a word"
    )


def other_hands(images, labels):
    rng = np.random.default_rng(0)
    bench = Bench(DEFAULT, [restyled(image, rng) for image in images], labels)
    yield Row("each word given its own slant, skew, size, width and pen", bench.inside(DEFAULT)[0], "mAP")


def restyled(image, rng):
    slant, skew, size, width = rng.uniform((-0.4, -0.06, 0.6, 0.7), (0.4, 0.06, 1.6, 1.4))
    doubled = cv2.resize(image, None, fx=2, fy=2)
    pen = (cv2.dilate, 2), (cv2.erode, 1), (cv2.erode, 3), (cv2.erode, 5)
    change, nib = pen[rng.integers(len(pen))]
    doubled = change(doubled, np.ones((nib, nib), np.uint8))
    linear = size / 2 * np.array([[width, slant], [skew, 1]])
    corners = np.array([(x, y) for x in (0, doubled.shape[1]) for y in (0, doubled.shape[0])]) @ linear.T
    canvas = np.ptp(corners, axis=0).astype(int).tolist()
    affine = np.column_stack([linear, -corners.min(axis=0)])
    return cv2.warpAffine(doubled, affine, canvas, borderValue=float(np.median(image)))


def outside_queries(images, labels):
    """Ask with the same words while they are in the collection, and once they are not.

    Each is of another class, so that both times it has the same matches to find.
    """
    _, firsts, sizes = np.unique(labels, return_index=True, return_counts=True)
    asked = firsts[sizes > 1]
    others = np.delete(np.arange(len(labels)), asked)
    whole, rest = (
        Bench(DEFAULT, images, labels),
        Bench(DEFAULT, [images[at] for at in others], labels[others]),
    )
    inside = [(whole.features[own], labels[own], own) for own in asked]
    outside = [(features, label, None) for features, label, _ in inside]
    yield Row("one word of each class, from inside", whole.judge(DEFAULT, inside)[0], "mAP")
    yield Row("one word of each class, from outside", rest.judge(DEFAULT, outside)[0], "mAP")


def small_classes(images, labels, draws=4):
    """Cut the classes down to two members at most. Which two matters, so there are several draws."""
    gains = []
    for draw in range(draws):
        rng = np.random.default_rng(draw)
        members = [rng.permutation(np.flatnonzero(labels == label))[:2] for label in np.unique(labels)]
        kept = np.sort(np.concatenate(members))
        alone, helped = (
            Bench(method, [images[number] for number in kept], labels[kept]).inside(method)[1]
            for method in (replace(DEFAULT, lessons="copies", neighbours=0), DEFAULT)
        )
        gains.append(helped - alone)
    yield Row("classes of one or two, mean gain from neighbours", np.mean(gains), "precision at 1")
    yield Row("classes of one or two, least gain from neighbours", min(gains), "precision at 1")
