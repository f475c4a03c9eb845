"""Kills, full disks, locks and damage."""

import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from symbrowser import SymbrowserError, open_project
from symbrowser.core.geometry import Box
from symbrowser.project import database
from symbrowser.search.model import Region
from tests.project.jobs import opened, reviewed, totals, write_job

JUDGING_FOR_EVER = """
import itertools, sys, symbrowser
from symbrowser.search.model import Region
project = symbrowser.open_project(sys.argv[1])
for x in itertools.count():
    project.judge(project.legend[0], {Region(int(sys.argv[2]), (x, y, 5, 5)): False for y in range(50)})
    print(x, flush=True)
"""


@pytest.fixture
def project(tmp_path):
    return reviewed(write_job(tmp_path / "job"), file=tmp_path / "job.symproject")


def judge_many(project, count=2000):
    project.judge(project.legend[0], {Region(1, Box(x, 0, 5, 5)): False for x in range(count)})


def test_a_kill_loses_no_verdict_whose_call_had_returned_and_leaves_none_in_part(project):
    for page, patience in enumerate((1, 3, 8, 13)):
        words = [sys.executable, "-c", JUDGING_FOR_EVER, project.path, str(page)]
        with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
            returned = [process.stdout.readline() for _ in range(patience)]
            process.kill()
            returned += process.stdout.readlines()
        kept = sum(region.page_id == page for region in open_project(project.path).legend[0].verdicts)
        assert kept in (50 * len(returned), 50 * len(returned) + 50)


@contextmanager
def full_disk(path, monkeypatch):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size, limits[1]))
    try:
        yield "disk is full"
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def locked(path, monkeypatch):
    monkeypatch.setattr(database, "_WAIT_SECONDS", 0.05)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        yield "locked"


@contextmanager
def unplugged(path, monkeypatch):
    away = path.rename(path.with_name("away"))
    yield "missing"
    assert not path.exists()
    away.rename(path)


@pytest.mark.parametrize("mishap", [full_disk, locked, unplugged])
def test_a_change_that_cannot_be_written_says_why_and_is_written_later(project, monkeypatch, mishap):
    with mishap(project.path, monkeypatch) as cause, pytest.raises(SymbrowserError, match=cause):
        judge_many(project)
    assert project.store.unsaved and len(open_project(project.path).legend[0].verdicts) == 1
    project.save()
    assert not project.store.unsaved and len(open_project(project.path).legend[0].verdicts) == 2001


def test_work_is_rescued_from_memory_when_the_file_is_gone_or_replaced(project, tmp_path):
    project.path.unlink()
    other = opened(write_job(tmp_path / "other", 1), file=project.path)
    with pytest.raises(SymbrowserError, match="replaced by another project"):
        judge_many(project, 9)
    project.save_as(tmp_path / "rescued.symproject")
    assert (
        len(open_project(project.path).legend[0].verdicts) == 10 and open_project(other.path).searches == []
    )


def test_a_verdict_is_one_row(project, monkeypatch):
    judge_many(project)
    written, write = [], database.write_changes
    monkeypatch.setattr(
        database, "write_changes", lambda db, changes: (written.extend(changes), write(db, changes))
    )
    project.judge(project.legend[0], {Region(1, Box(7, 0, 5, 5)): True})
    assert [change.table for change in written if change.key != ("revision",)] == ["verdicts"]


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE verdicts",
        "PRAGMA application_id = 0",
        "UPDATE examples SET png = substr(png, 1, 90)",
        "UPDATE examples SET png = NULL",
        "UPDATE verdicts SET x = 'left'",
        "UPDATE searches SET smallest = 9",
        "UPDATE pages SET look = x'00'",
        "UPDATE settings SET value = '[' WHERE name = 'kind'",
        "UPDATE settings SET value = '7' WHERE name = 'source'",
        """REPLACE INTO settings VALUES ('stopped', '{"hit": [1], "search": []}')""",
    ],
)
def test_a_project_that_means_nothing_is_refused_by_name_and_left_alone(project, damage):
    with closing(sqlite3.connect(project.path)) as connection:
        connection.executescript(damage)
    before = project.path.read_bytes()
    with pytest.raises(SymbrowserError, match=r"job\.symproject is damaged"):
        open_project(project.collection.path, file=project.path)
    assert project.path.read_bytes() == before


def test_a_newer_project_is_refused_by_name(project):
    with closing(sqlite3.connect(project.path)) as connection:
        connection.execute("PRAGMA user_version = 2")
    with pytest.raises(SymbrowserError, match=r"job\.symproject is from a newer"):
        open_project(project.path)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_a_file_that_is_cut_or_has_a_wrong_byte_is_refused_or_opens(project, where, flip, cut):
    data, path = bytearray(project.path.read_bytes()), project.path.with_name("broken.symproject")
    used = [at for at, byte in enumerate(data) if byte]
    at = used[int(where * len(used))]
    data[at] ^= flip
    path.write_bytes(content := data[:at] if cut else data)
    try:
        assert open_project(project.collection.path, file=path, read_only=True).bookmark and not cut
    except SymbrowserError as error:
        assert "broken.symproject" in str(error)
    assert path.read_bytes() == content


def test_a_collections_own_damaged_project_is_not_papered_over_and_stops_no_other(tmp_path):
    path = reviewed(write_job(tmp_path / "job")).path
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(SymbrowserError, match=f"{path.name} is damaged"):
        open_project(tmp_path / "job")
    reviewed(write_job(tmp_path / "other", 1))
    assert totals(tmp_path / "other") == {"lamp": 5}
