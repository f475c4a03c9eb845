"""Listing a large folder, decoding small and large images, and degrading a query."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from symbrowser.collection.opening import open_collection
from symbrowser.samples.catalogue import write_sample
from symbrowser.samples.symbol_sample import draw_symbol
from symbrowser.synthesis.degradation import Degradation, degrade
from tests.benchmarks.measure import Row, best_seconds, seconds

FILES = 100_000
A0_AT_300_DPI = (14043, 9933)

# In a process of its own, since the peak is the whole process's.
LOAD = """
import re, sys, time
from symbrowser.collection.decoding.frames import read_image
start = time.perf_counter()
read_image(sys.argv[1])
print(time.perf_counter() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def run(data):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        yield Row("write the symbols sample", seconds(lambda: write_sample("symbols", scratch / "s")), "s")
        items = open_collection(data / "symbols" / "circuits" if data else scratch / "s").items
        each = best_seconds(lambda: [item.load() for item in items]) / len(items)
        yield Row("decode a small PNG", each * 1e3, "ms")
        yield _listing(scratch / "many")
        if sys.platform == "linux":
            yield from _sheets(scratch)
    image, amounts = draw_symbol("transistor", 512, pen=8), Degradation(30, 1.2, 0.5, 0.5)
    each = best_seconds(lambda: degrade(image, amounts, np.random.default_rng(0)))
    yield Row("degrade a query of 512 px", each * 1e3, "ms")


def _listing(folder):
    for number in range(FILES):
        if number % 1000 == 0:
            (home := folder / f"class {number // 1000}").mkdir(parents=True)
        (home / f"{number}.png").touch()
    return Row(f"list {FILES:,} files", best_seconds(lambda: open_collection(folder), 1), "s")


def _sheets(folder):
    sheet = Image.new("L", A0_AT_300_DPI, 255)
    for x in range(100, 13000, 700):
        sheet.paste(Image.fromarray(draw_symbol("hob", 400, pen=5)), (x, x * 2 // 3))
    for name, mode, options in (
        ("G4.tif", "1", {"compression": "group4"}),
        ("scan.pdf", "1", {"resolution": 300}),
        ("colour.jpg", "RGB", {}),
        ("colour.png", "RGB", {"compress_level": 1}),
    ):
        sheet.convert(mode, dither=Image.Dither.NONE).save(folder / name, **options)
        taken, peak = subprocess.check_output([sys.executable, "-c", LOAD, folder / name], text=True).split()
        yield Row(f"load an A0 sheet at 300 dpi, {name}", float(taken), "s")
        yield Row(f"peak memory for {name}", float(peak) / 1024, "MB")
