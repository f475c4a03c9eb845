"""Page search beside OpenCV's template matching: accuracy, speed, counts and memory."""

import multiprocessing
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from symbrowser.collection.boxes import read_boxes
from symbrowser.collection.opening import open_collection
from symbrowser.core.parallel import parallel_map
from symbrowser.evaluation.annotated import evaluate_spotting, plan_page_trial
from symbrowser.evaluation.judgement import judge_pages, match_boxes
from symbrowser.samples.catalogue import write_sample
from symbrowser.search.building import index_pages
from symbrowser.search.candidates import Candidates, one_per_place
from symbrowser.search.counting import count_legend
from symbrowser.search.review import Review
from tests.benchmarks.measure import Row, seconds, shape_method

QUERIES = 40
TIMED_QUERIES = 8
TEMPLATE_PIXELS = 48
A0_AT_300_DPI = (9933, 14043)


def run(data):
    with tempfile.TemporaryDirectory() as scratch:
        sample = Path(scratch, "drawings")
        write_sample("drawings", sample)
        warm = index_pages(open_collection(sample))  # so that no figure includes compiling the kernels
        warm.search(sample / "legend" / "lamp.png")
        for folder in sorted((data / "pages").iterdir()) if data else [Path(scratch, "sheets")]:
            if not data:
                write_sample("drawings", folder, seed=1)
            yield from measure(folder)
        yield from memory(Path(scratch), sample)


def measure(folder):
    collection, name = open_collection(folder), folder.name
    start = time.perf_counter()
    index = index_pages(collection, shape_method(collection))
    pages, truth = len(index.items), read_boxes(collection)
    yield Row(f"{name}: indexing", (time.perf_counter() - start) / pages, "s a page")

    searches = sample_queries(index, truth, QUERIES)
    ours = evaluate_spotting(index, truth, queries=QUERIES)
    images = [page.load() for page in index.items]
    peers = [peer_review(index, images, search) for search in searches]
    judgements = [judge_pages(review, truth, exact=True) for review in peers]
    yield Row(f"{name}: ours", ours.map, "mAP")
    yield Row(
        f"{name}: template matching", np.mean([each.curve.average_precision for each in judgements]), "mAP"
    )

    timed = sample_queries(index, truth, TIMED_QUERIES, seed=1)
    for who, find in (
        ("our query", index.review),
        ("template matching", lambda it: peer_review(index, images, it)),
    ):
        each = np.mean([seconds(lambda search=search, find=find: find(search)) for search in timed])
        yield Row(f"{name}: {who}", each / pages, "s a page")

    yield Row(f"{name}: precision of one query at the automatic threshold", ours.precision, "")
    yield Row(f"{name}: recall of one query at the automatic threshold", ours.recall, "")
    if index.kind == "symbols":
        precision, recall = count_accuracy(
            count_legend(index, list({it.name: it for it in searches[::-1]}.values())), truth
        )
        yield Row(f"{name}: precision of a legend's count", precision, "")
        yield Row(f"{name}: recall of a legend's count", recall, "")


def sample_queries(index, truth, count, seed=0):
    trial = plan_page_trial(index, truth, max_queries=count, seed=seed)
    return [trial.search_for(probe, index) for probe in trial.probes]


def count_accuracy(counts, truth):
    right = relevant = 0
    for name in counts.names:
        wanted = [box for box in truth if box.label == name]
        right += sum(
            map(bool, match_boxes([(hit.page, hit.box) for hit in counts.marks if hit.name == name], wanted))
        )
        relevant += len(wanted)
    return right / len(counts.marks), right / relevant


def peer_review(index, images, search):
    """Normalised correlation on a reduced page: symbols at quarter turns and mirrored, at one size."""
    example = search.examples[0].image
    zoom = min(TEMPLATE_PIXELS / (max(example.shape) if index.kind == "symbols" else len(example)), 1)
    template = cv2.resize(example, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    poses = [np.rot90(side, turns).copy() for side in (template, template[:, ::-1]) for turns in range(4)]

    def on_page(position):
        page, rows = cv2.resize(images[position], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), []
        for pose in poses if index.kind == "symbols" else poses[:1]:
            scores = cv2.matchTemplate(page, pose, cv2.TM_CCOEFF_NORMED)
            y, x = np.nonzero((scores >= cv2.dilate(scores, np.ones((9, 9), np.uint8))) & (scores > 0.2))
            for at in np.argsort(-scores[y, x])[:100]:
                rows.append(
                    (position, *np.divide((x[at], y[at], *pose.shape[::-1]), zoom), scores[y[at], x[at]])
                )
        return rows

    table = np.array([row for rows in parallel_map(on_page, range(len(images))) for row in rows])
    pages, boxes, scores = table[:, 0].astype(int), np.rint(table[:, 1:5]).astype(int), table[:, 5]
    found = Candidates.of(pages, boxes, scores).take(one_per_place(pages, boxes, scores))
    return Review(search, index.manifest, "template matching", found, len(found), found.scores, {}, {}, 0)


def memory(scratch, sample):
    write_sample("drawings", scratch / "many", count=200)
    sheet = cv2.imread(str(sample / "sheet-1.png"), cv2.IMREAD_GRAYSCALE)
    cv2.imwrite(str(scratch / "a0.png"), np.tile(sheet, (6, 6))[: A0_AT_300_DPI[0], : A0_AT_300_DPI[1]])
    for what, path in (("200 pages", "many"), ("an A0 sheet at 300 dpi", "a0.png")):
        with multiprocessing.get_context("spawn").Pool(1) as fresh:
            peak = fresh.apply(peak_megabytes, (scratch / path, sample / "legend" / "lamp.png"))
        yield Row(f"peak memory to index and search {what}", peak, "MB")


def peak_megabytes(pages, query):
    index_pages(open_collection(pages), kind="symbols").search(query)
    # Linux only; getrusage would include the peak of the process that started this one.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024
