"""What each stage of dense-shape adds, and how it treats outside queries, turned ones and small classes."""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

import symbrowser
from symbrowser.core.method import Pose
from symbrowser.core.parallel import one_native_thread, parallel_map
from symbrowser.core.progress import SILENT
from symbrowser.indexing.method_steps import describe_all, encode_all, train_on
from symbrowser.methods.dense_shape.shape_method import DenseShape
from symbrowser.synthesis.degradation import turn
from tests.benchmarks.measure import Row
from tests.support import query_curve

QUERIES = 250
DEFAULT = DenseShape()
SEARCHES = {
    "sparse codes alone": replace(DEFAULT, shortlist=0, neighbours=0),
    "with alignment": replace(DEFAULT, neighbours=0),
    "with diffusion (the default)": DEFAULT,
    "a shortlist of 1,000": replace(DEFAULT, shortlist=1000),
}
DESCRIPTIONS = {
    "without despeckling": replace(DEFAULT, despeckle=False),
    "without unstretching": replace(DEFAULT, unstretch=0.0),
    "without focus": replace(DEFAULT, focus=False),
}


class Bench:
    """A labelled set indexed in memory, to be searched with any settings that need no new index."""

    def __init__(self, method, images, labels):
        started = time.process_time()
        self.labels = labels
        self.features = describe_all(method, images, lambda image: image)
        dictionary = train_on(method, self.features, seed=0)
        codes = encode_all(method, self.features, dictionary)
        with one_native_thread():
            self._stored = codes, dictionary, method.summarise(codes, dictionary, progress=SILENT)
        self.seconds = time.process_time() - started

    def inside(self, method):
        return self.judge(method, [(one, self.labels[own], own) for own, one in enumerate(self.features)])

    def judge(self, method, queries):
        """Return mAP and precision at rank 1 for (features, label, the item to leave out) triples."""
        matcher = method.matcher(*self._stored)

        def measure(query):
            features, label, own = query
            others = np.arange(len(self.labels)) != own
            curve = query_curve(matcher.scores(features, Pose())[others], self.labels[others] == label)
            return curve.average_precision, curve.precision_at(1)

        answerable = [query for query in queries if np.sum(self.labels == query[1]) > (query[2] is not None)]
        return np.mean(list(parallel_map(measure, answerable[:QUERIES])), axis=0)


def run(data):
    with tempfile.TemporaryDirectory() as scratch:
        symbrowser.write_sample("symbols", Path(scratch, "generated"))
        for folder in [*(sorted((data / "symbols").iterdir()) if data else []), Path(scratch, "generated")]:
            items = symbrowser.open_collection(folder).items
            items = [items[number] for number in np.random.default_rng(0).permutation(len(items))]
            images, labels = [item.load() for item in items], np.array([item.label for item in items])
            for check in (stages, outside_queries, small_classes):
                for row in check(images, labels):
                    yield row._replace(what=f"{folder.name}: {row.what}")


def stages(images, labels):
    bench = Bench(DEFAULT, images, labels)
    yield Row("indexing, without decoding", 1000 * bench.seconds / len(images), "processor ms an image")
    for name, method in SEARCHES.items():
        mean, first = bench.inside(method)
        yield Row(name, mean, "mAP")
        yield Row(name, first, "precision at 1")
    for name, method in DESCRIPTIONS.items():
        yield Row(name, Bench(method, images, labels).inside(method)[0], "mAP")


def outside_queries(images, labels):
    """Ask with the same tenth of the images while they are in the collection, and once they are not."""
    count, rng = len(images) // 10, np.random.default_rng(0)
    whole, rest = Bench(DEFAULT, images, labels), Bench(DEFAULT, images[count:], labels[count:])
    inside = [(whole.features[own], labels[own], own) for own in range(count)]
    yield Row("a tenth as queries, inside", whole.judge(DEFAULT, inside)[0], "mAP")
    turned = [DEFAULT.describe(turn(image, rng.uniform(0, 360), 1)) for image in images[:count]]
    for name, features in (("outside", whole.features[:count]), ("outside and turned at random", turned)):
        queries = [(one, label, None) for one, label in zip(features, labels, strict=False)]
        yield Row(f"a tenth as queries, {name}", rest.judge(DEFAULT, queries)[0], "mAP")


def small_classes(images, labels):
    """Cut the classes down to two members and one, by turns."""
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    kept = np.sort(np.concatenate([some[: 2 - number % 2] for number, some in enumerate(members)]))
    bench = Bench(DEFAULT, [images[number] for number in kept], labels[kept])
    for name, method in (("without", replace(DEFAULT, neighbours=0)), ("with", DEFAULT)):
        yield Row(f"classes of one or two, {name} diffusion", bench.inside(method)[1], "precision at 1")
