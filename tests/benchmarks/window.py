"""The real window, driven in a fresh process: launch, first results, clicks, stalls, Cancel and Quit.

It uses the display if there is one, and Qt's offscreen platform otherwise.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.benchmarks.measure import Row


def run(data):
    with tempfile.TemporaryDirectory() as kernels:
        first = drive("first", NUMBA_CACHE_DIR=kernels)
    yield Row("First launch ever, to results on the sample, compiling included", first["results"], "s")
    yield Row("Longest stall meanwhile", first["stall"], "ms")
    drive("first")  # so that the kernels are compiled
    with tempfile.TemporaryDirectory() as cache:
        figures = drive("session", data / "symbols" / "circuits" if data else "", SYMBROWSER_CACHE=cache)
    yield Row("Launch to a usable window", figures.pop("launch"), "s")
    yield Row("Launch to first results, not yet indexed", figures.pop("results"), "s")
    yield from (Row(what, value, "ms") for what, value in figures.items())


def drive(scenario, collection="", **environment):
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        environment["QT_QPA_PLATFORM"] = "offscreen"
    words = [sys.executable, "-m", __spec__.name, scenario, str(collection), str(time.time())]
    done = subprocess.run(words, env=os.environ | environment, stdout=subprocess.PIPE, check=True)
    figures = json.loads(done.stdout)
    figures["Quit during training"] = 1000 * (time.time() - figures["Quit during training"])
    return figures


class Driver:
    """A scenario yields to the event loop; the gaps between its turns are the stalls that a user feels."""

    def __init__(self, window, launched):
        self.window, self.launched = window, launched
        self.figures = {"launch": time.time() - launched}
        self.stall = 0.0

    def until(self, condition):
        yield
        while not condition():
            yield

    def idle(self):
        yield from self.until(lambda: not self.window.session.jobs.busy)

    def note_stall(self, what):
        self.figures[what], self.stall = 1000 * self.stall, 0.0

    def first(self, collection):
        session, views = self.window.session, self.window.views
        yield from self.until(lambda: views.current)
        if not collection:
            session.open_sample("symbols")
        yield from self.until(lambda: views.current and views.current.controller.answer)
        self.figures["results"] = time.time() - self.launched
        self.note_stall("stall")

    def browse(self, collection):
        yield from self.first(collection)
        self.figures["Longest stall, opening and indexing"] = self.figures.pop("stall")
        yield from self.idle()
        self.note_stall("Longest stall, averaging the curve")
        search, waits = self.window.views.current, []
        for item in search.gallery.items[3 :: max(1, len(search.gallery.items) // 25)]:
            start = time.perf_counter()
            search.controller.ask_item(item)
            yield from self.until(lambda: not search.controller.busy)
            waits.append(1000 * (time.perf_counter() - start))
            yield from self.idle()
        self.figures["Click to results, median"] = median(waits)
        for angle in range(0, 180, 2):
            search.query.sliders.by_name["angle"].setValue(angle)
            yield
        yield from self.idle()
        self.note_stall("Longest stall, querying and sliding")
        waits = []
        for step in range(20):
            start = time.perf_counter()
            search.controller.judge(search.controller.cursor.number, bool(step % 3))
            yield from self.until(lambda: not search.controller.busy)
            waits.append(1000 * (time.perf_counter() - start))
        yield from self.idle()
        self.figures["Verdict to new ranking, median"] = median(waits)
        self.note_stall("Longest stall, judging")
        scroller = search.gallery.grid.verticalScrollBar()
        for step in range(300):
            scroller.setValue(scroller.maximum() * step // 300)
            yield
        yield from self.idle()
        self.note_stall("Longest stall, scrolling")

    def session(self, collection):
        yield from self.browse(collection)
        window, session = self.window, self.window.session
        window.views.current.hits.map_switch.setChecked(True)
        yield from self.idle()
        self.note_stall("Longest stall, the map")
        for name in ("Evaluate", "Dictionary"):
            window.views.switch_to(name)
            yield from self.idle()
            self.note_stall(f"Longest stall, the {name} view")
        session.choose(method="scip-ksvd")
        yield from self.idle()
        self.note_stall("Longest stall, training the paper's method")
        for ending in ("Cancel", "Quit"):
            session.build(session.setup, retrain=True)
            yield from self.until(lambda: window.status.stage.text().startswith("Describing"))
            if ending == "Cancel":
                start = time.perf_counter()
                window.escape()
                yield from self.until(lambda: session.indexer.join(0))
                self.figures["Cancel, until the worker has stopped"] = 1000 * (time.perf_counter() - start)


def main(scenario, collection, launched):
    from symbrowser.gui.launch import open_window

    window = open_window(Path(collection) if collection else None)
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtWidgets import QApplication

    QApplication.processEvents()
    driver = Driver(window, float(launched))
    script, last = getattr(driver, scenario)(collection), time.perf_counter()

    def tick():
        nonlocal last
        now = time.perf_counter()
        driver.stall, last = max(driver.stall, now - last), now
        if next(script, True):
            print(json.dumps(driver.figures | {"Quit during training": time.time()}), flush=True)
            window.close()
            os._exit(0)

    sys.excepthook = lambda *error: (sys.__excepthook__(*error), os._exit(1))
    window.session.jobs.failed.connect(lambda error: sys.excepthook(type(error), error, error.__traceback__))
    timer = QTimer(window, interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    QApplication.exec()


if __name__ == "__main__":
    main(*sys.argv[1:])
