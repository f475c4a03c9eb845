"""What a project costs: opening it, a verdict, and taking in another program's."""

import tempfile
from pathlib import Path
from statistics import median

import symbrowser
from symbrowser.core.geometry import Box
from symbrowser.search.model import Region
from tests.benchmarks.measure import Row, seconds


def run(data):
    with tempfile.TemporaryDirectory() as scratch:
        symbrowser.write_sample("drawings", folder := Path(scratch, "drawings"))
        for size in (100, 10_000):
            yield from measure(folder, Path(scratch, f"{size}.symproject"), size)


def measure(folder, file, size):
    project = symbrowser.open_project(folder, file=file)
    page = int(project.index().manifest.page_ids[0])
    for search in project.legend:
        project.judge(
            search, {Region(page, Box(x, 0, 9, 9)): False for x in range(size // len(project.legend))}
        )
    yield Row(f"{size:,} verdicts: opening", 1000 * seconds(lambda: symbrowser.open_project(file)), "ms")
    other, project.on_change, times = symbrowser.open_project(file), lambda: None, []
    for y in range(1, 21):
        verdict = {Region(page, Box(0, y, 9, 9)): True}
        steps = (lambda verdict=verdict: project.judge(project.legend[0], verdict), project.save, other.save)
        times.append([1000 * seconds(step) for step in steps])
    whats = ("one more, on the GUI thread", "writing it", "another window reading it")
    for what, each in zip(whats, zip(*times, strict=True), strict=True):
        yield Row(f"{size:,} verdicts: {what}", median(each), "ms")
    yield Row(f"{size:,} verdicts: the file", file.stat().st_size / 1000, "kB")
