"""DTW beside dtaidistance, and queries over many words, whose codes are spliced from a few real ones."""

import os
import tempfile
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from dtaidistance import dtw_ndim

import symbrowser
from symbrowser.core.arrays import Ragged
from symbrowser.core.method import Pose
from symbrowser.core.parallel import one_native_thread
from symbrowser.core.progress import SILENT
from symbrowser.indexing.method_steps import describe_all, encode_all, train_on
from symbrowser.matching.dtw import mean_warping_costs, squared_distances
from symbrowser.methods.dense_word.word_codes import codes_of
from symbrowser.methods.dense_word.word_method import DenseWord
from symbrowser.methods.papers.dtw_baseline import Dtw
from symbrowser.methods.papers.schmm import Schmm
from tests.benchmarks.measure import Row, best_seconds, seconds


def run(data):
    with tempfile.TemporaryDirectory() as scratch:
        folder = data / "words" / "washington" if data else Path(scratch, "words")
        if not data:
            symbrowser.write_sample("words", folder)
        images = [item.load() for item in symbrowser.open_collection(folder).items[:480]]
    with one_native_thread():
        for benchmark in (warping, exhaustive_schmm, dense_word):
            yield from benchmark(images)


def warping(images):
    frames = [Dtw().describe(image).frames.vectors for image in images[:200]]
    queries, sequences, doubles = frames[:10], Ragged.of(frames), [one.astype(float) for one in frames]
    with patch.dict(os.environ, SYMBROWSER_THREADS="1"):
        ours = best_seconds(
            lambda: [mean_warping_costs(one, sequences, squared_distances) for one in queries]
        )
    peer = best_seconds(lambda: [dtw_ndim.distance_fast(a, b) for a in doubles[:10] for b in doubles], 1)
    pairs = len(queries) * len(frames)
    yield Row("DTW on LGH frames, one core", pairs / ours, "pairs/s")
    yield Row("the same by dtaidistance", pairs / peer, "pairs/s")
    yield Row("DTW against dtaidistance", peer / ours, "times")


def exhaustive_schmm(images):
    method = Schmm()
    dictionary, codes = coded(method, images)
    codes = {"states": Ragged.of(spliced(codes["states"], 10_000))}
    matcher = method.matcher(codes, dictionary, method.summarise(codes, dictionary, progress=SILENT))
    yield Row("schmm, exhaustive query over 10,000 words", query_ms(method, matcher, images), "ms")


def dense_word(images, size=100_000):
    method = DenseWord()
    dictionary, codes = coded(method, images)
    codes = {
        **codes_of(spliced(codes["columns"], size)),
        "peaks": np.resize(codes["peaks"], (size, method.atoms)),
    }
    summary = {}
    linking = seconds(lambda: summary.update(method.summarise(codes, dictionary, progress=SILENT)))
    stored = [codes["columns"].values, codes["signatures"], codes["peaks"], *summary.values()]
    matcher = method.matcher(codes, dictionary, summary)
    yield Row(f"dense-word, linking {size:,} words to their neighbours", linking, "s")
    yield Row(
        f"dense-word, codes and graph of {size:,} words", sum(part.nbytes for part in stored) / 1e6, "MB"
    )
    yield Row(f"dense-word, query over {size:,} words", query_ms(method, matcher, images), "ms")


def coded(method, images):
    features = describe_all(method, images, lambda image: image)
    dictionary = train_on(method, features, seed=0)
    return dictionary, encode_all(method, features, dictionary)


def spliced(words, count):
    """Return new sequences, each the first half of one word and the second half of another."""
    halves = [np.array_split(words[item], 2) for item in range(len(words))]
    pairs = np.random.default_rng(0).integers(len(words), size=(count, 2))
    return [np.concatenate([halves[first][0], halves[second][1]]) for first, second in pairs]


def query_ms(method, matcher, images):
    def ask(image):
        return seconds(lambda: matcher.scores(method.describe(image), Pose()))

    return 1000 * median(map(ask, images[:15]))
