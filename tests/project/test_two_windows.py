"""Two windows in two processes, on two jobs that share examples and a page, against a plain model."""

import os
import tempfile
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from symbrowser import open_project
from symbrowser.search.model import Example, Search
from tests.project.jobs import LAMP, LAMPS, MOTOR, MOTORS, opened, write_job
from tests.project.remote_window import RemoteWindow
from tests.search.sheets import iou

EXAMPLES = {"lamp": (LAMP, LAMPS), "motor": (MOTOR, MOTORS)}
JOBS, WINDOWS = st.sampled_from("ab"), st.sampled_from([0, 1])
SEARCHES, PLACES = st.sampled_from(sorted(EXAMPLES)), st.integers(0, 2)
EDITS = st.one_of(
    st.tuples(st.just("name"), st.sampled_from(["pump", "fan", "", "=1"])),
    st.tuples(st.just("threshold"), st.sampled_from([None, 0.5, 0.9])),
)


class TwoWindows(RuleBasedStateMachine):
    """The model is a dictionary for each job, from (search, field or place) to its value."""

    def __init__(self, windows, scratch):
        super().__init__()
        self.windows, self.root, self.numbers = windows, Path(tempfile.mkdtemp(dir=scratch)), count()
        os.environ["SYMBROWSER_DATA"] = str(self.root / "data")
        self.folders = {job: write_job(self.root / job, seed) for seed, job in enumerate("ab")}
        self.model = {job: {(name, "name"): name for name in EXAMPLES} for job in "ab"}
        self.unnamed = set("ab")
        for folder in self.folders.values():
            opened(folder).add(
                *(Search((Example(image, name),), name=name) for name, (image, _) in EXAMPLES.items())
            )
        self.jobs, self.undos = ["a", "a"], [[], []]
        for number, window in enumerate(windows):
            window.do("use_folders", {"SYMBROWSER_DATA": os.environ["SYMBROWSER_DATA"]})
            self.reopen(number, "a")

    def record(self, window, key, before, after):
        if before != after:
            self.undos[window].append((key, before))
            self.model[self.jobs[window]][key] = after

    @rule(window=WINDOWS, job=JOBS)
    def reopen(self, window, job):
        self.windows[window].do("open", self.folders[job])
        self.jobs[window], self.undos[window] = job, []

    @rule(window=WINDOWS, search=SEARCHES, place=PLACES, accepted=st.booleans())
    def judge(self, window, search, place, accepted):
        self.windows[window].do("select", search)
        before = self.windows[window].do("judge", EXAMPLES[search][1][place], accepted)
        self.record(window, (search, place), before, None if before is accepted else accepted)

    @rule(search=SEARCHES, places=st.permutations(range(3)), accepted=st.booleans())
    def judge_in_both_at_once(self, search, places, accepted):
        for window in self.windows:
            window.do("select", search)
        for window, place in zip(self.windows, places, strict=False):
            window.send("judge", EXAMPLES[search][1][place], accepted)
        for number, window in enumerate(self.windows):
            before = window.receive()
            self.record(number, (search, places[number]), before, None if before is accepted else accepted)

    @rule(window=WINDOWS, search=SEARCHES, edit=EDITS)
    def edit(self, window, search, edit):
        self.windows[window].do("select", search)
        self.record(window, (search, edit[0]), self.windows[window].do("edit", *edit), edit[1])

    @precondition(lambda self: any(self.undos))
    @rule(window=WINDOWS)
    def undo(self, window):
        window = window if self.undos[window] else 1 - window
        self.windows[window].do("undo")
        key, before = self.undos[window].pop()
        self.model[self.jobs[window]][key] = before

    @rule(job=JOBS)
    def move(self, job):
        self.folders[job] = self.folders[job].rename(self.root / f"moved {next(self.numbers)}")

    @precondition(lambda self: self.unnamed)
    @rule(window=WINDOWS)
    def save_as(self, window):
        if (job := self.jobs[window]) in self.unnamed:
            self.unnamed.remove(job)
            self.windows[window].do("save_as", self.root / f"{job}.symproject")

    @invariant()
    def nothing_is_lost_or_leaks(self):
        for job, folder in self.folders.items():
            stored = {}
            for search in open_project(folder, read_only=True).searches:
                title = search.examples[0].title
                assert (title, "name") not in stored
                stored |= {(title, "name"): search.name, (title, "threshold"): search.threshold}
                for region, accepted in search.verdicts.items():
                    (place,) = (at for at, box in enumerate(EXAMPLES[title][1]) if iou(box, region.box) > 0.5)
                    stored[title, place] = accepted
            assert _stated(stored) == _stated(self.model[job])


def _stated(facts):
    return {key: value for key, value in facts.items() if value is not None}


@pytest.fixture
def windows():
    windows = [RemoteWindow(), RemoteWindow()]
    yield windows
    for window in windows:
        window.kill()


def test_nothing_is_lost_and_nothing_leaks(windows, tmp_path):
    chosen = settings(
        max_examples=int(os.environ.get("SYMBROWSER_TEST_WALKS", 10)),
        stateful_step_count=30,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: TwoWindows(windows, tmp_path), settings=chosen)
