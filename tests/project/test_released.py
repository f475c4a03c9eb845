"""What release 0.1.0 wrote into `released/verdicts-1`, about the images beside it."""

import shutil
from pathlib import Path

import pytest

from symbrowser import Query, open_project
from symbrowser.collection.decoding import pdf, raster
from symbrowser.core.files import data_folder
from symbrowser.core.geometry import Box
from tests.project.jobs import opened
from tests.search.sheets import paper, stamp
from tests.support import save_image

RELEASED = Path(__file__).parent / "released" / "verdicts-1"


@pytest.fixture(autouse=True, params=["this decoder", "another decoder"])
def old_file(request, monkeypatch):
    if request.param == "another decoder":
        for module in (raster, pdf):
            monkeypatch.setattr(
                module, "dark_on_light", lambda *planes, real=module.dark_on_light: real(*planes) | 1
            )
    path = Path(shutil.copy(RELEASED / "verdicts.sqlite", data_folder()))
    yield path
    assert path.read_bytes() == (RELEASED / "verdicts.sqlite").read_bytes()


def by_name(project, regions):
    names = dict(
        zip(project.manifest.page_ids.tolist(), (item.name for item in project.manifest.items), strict=True)
    )
    return {(names[it.page_id], it.box) if it.box else names[it.page_id]: regions[it] for it in regions}


@pytest.mark.parametrize("read_only", [False, True])
def test_the_verdicts_and_names_of_cutouts_come_whole(read_only):
    project = open_project(RELEASED / "cutouts", read_only=read_only)
    expected = {
        RELEASED / "cutouts" / "plain.png": {
            "negative.gif": True,
            "blue.jpg": True,
            "clear.png": False,
            "vector.svg": False,
        },
        RELEASED / "outside.png": {"blue.jpg": True, "deep.png": False},
        Query(text="lamp"): {"plain.png": True},
        Query(text="garden"): {"deep.png": False},
        RELEASED / "cutouts" / "blue.jpg": {},
    }
    assert {query: by_name(project, project.ask(query).verdicts) for query in expected} == expected
    names = {name: remark.name for name, remark in by_name(project, project.remarks).items()}
    assert names == {"plain.png": "lamp", "negative.gif": "lamp", "deep.png": "007"}


def test_the_searches_on_pages_come_whole_and_no_other_jobs():
    project = open_project(RELEASED / "pages")
    motor, typed, lamp = project.searches
    assert [(it.name, it.text, it.threshold) for it in project.searches] == [
        ("=motor", "", None), ("garden", "garden", 0.5), ("lamp", "", 0.8),
    ]  # fmt: skip
    assert (typed.threshold_method, lamp.threshold_method) == ("dense-word", "")
    assert by_name(project, lamp.verdicts) == {
        ("1.png", Box(208, 63, 44, 74)): False,
        ("2.pdf", Box(63, 178, 74, 44)): True,
        ("2.pdf", Box(500, 330, 60, 60)): True,
    }
    assert (
        by_name(project, motor.verdicts) == {("1.png", Box(463, 276, 74, 49)): False} and not typed.verdicts
    )
    assert by_name(project, {lamp.examples[0].source: lamp.examples[0].image.shape}) == {
        ("1.png", Box(43, 78, 74, 44)): (44, 74)
    }
    hits = opened(RELEASED / "pages").count().hits
    assert sorted(hit.status for hit in hits if hit.verdict is not None) == [
        "accepted",
        "added",
        "rejected",
        "rejected",
    ]


def test_it_is_carried_over_once_so_that_what_is_deleted_stays_deleted():
    project = open_project(RELEASED / "pages")
    project.remove(*project.searches)
    assert open_project(RELEASED / "pages").searches == []


def test_a_job_that_only_shares_the_cover_gets_nothing(tmp_path):
    sheet = paper()
    stamp(sheet, "diode", 100, 100)
    shutil.copy(RELEASED / "pages" / "cover.png", save_image(tmp_path / "own.png", sheet).parent)
    assert open_project(tmp_path).searches == []


def test_an_old_file_that_cannot_be_read_is_named_and_tried_again(old_file):
    old_file.write_bytes(b"not a database" * 99)
    assert "verdicts.sqlite" in open_project(RELEASED / "pages").notes[0]
    shutil.copy(RELEASED / "verdicts.sqlite", old_file)
    assert len(open_project(RELEASED / "pages").searches) == 3
