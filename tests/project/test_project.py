import shutil
from dataclasses import replace
from pathlib import Path

import matplotlib
import numpy as np
import pytest

from symbrowser import Pose, Query, Sizes, SymbrowserError, open_collection, open_project, train_dictionary
from symbrowser.core.files import data_folder
from symbrowser.indexing.cache.folders import clear_cache
from symbrowser.project.rows import Bookmark
from symbrowser.search.model import Example, Remark, Search
from tests.project.jobs import LAMP, LAMPS, MOTOR, opened, reviewed, totals, write_job
from tests.search.sheets import hit_on
from tests.support import save_image, symbol

FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSerif-Italic.ttf")


@pytest.fixture
def job(tmp_path):
    return write_job(tmp_path / "job")


def test_all_of_a_search_comes_back_from_a_mailed_file(job, tmp_path, monkeypatch):
    project = opened(job)
    examples = (project.index().boxed(0, LAMPS[0]), Example(MOTOR, "motor \udcff.png", id=2**62))
    fields = {
        "name": "=<b>Λ'\"",
        "note": "two\nlines",
        "pose": Pose(False, True),
        "sizes": Sizes(0.5, 2),
        "threshold": 0.8,
    }
    search = project.update(Search(examples), **fields)
    region = hit_on(project.review(search), LAMPS[0]).region
    project.judge(search, {region: False})
    project.remark(region, name="007", note="check")
    project.set_bookmark(Bookmark(search, region.page_id, region))
    project.save_as(tmp_path / "job.symproject")
    expected = project.count().rows()

    (tmp_path / "colleague").mkdir()
    for name in ("job", "job.symproject"):
        shutil.move(tmp_path / name, tmp_path / "colleague")
    monkeypatch.setenv("SYMBROWSER_DATA", str(tmp_path / "their data"))
    clear_cache()
    theirs = open_project(tmp_path / "colleague" / "job.symproject")
    (got,) = theirs.searches
    assert {name: getattr(got, name) for name in fields} == fields and got.verdicts == {region: False}
    assert [(it.image.tolist(), it.title, it.source) for it in got.examples] == [
        (it.image.tolist(), it.title, it.source) for it in examples
    ]
    assert theirs.remarks == {region: Remark("007", "check")}
    assert theirs.bookmark == Bookmark(got, region.page_id, region)
    assert theirs.count().rows() == expected
    assert str(tmp_path).encode() not in theirs.path.read_bytes()


def test_the_method_settings_seed_dictionary_and_fonts_travel_in_the_file(words_folder, tmp_path):
    folder = shutil.copytree(words_folder, tmp_path / "words")
    font = Path(shutil.copy(FONT, tmp_path))
    project = open_project(folder, file=tmp_path / "a.symproject")
    dictionary = train_dictionary(open_collection(folder), "schmm", seed=5)
    project.index(dictionary=dictionary, settings={"compression": 0.3}, seed=2)
    search = project.update(project.ask(Query(text="orders", fonts=(font,))), name="orders")
    expected = project.review(search).best(24)
    font.unlink()
    clear_cache()
    again = open_project(tmp_path / "a.symproject")
    index = again.index()
    assert (index.dictionary.key, index.method.compression, again.setup.seed) == (dictionary.key, 0.3, 2)
    assert again.review(again.legend[0]).best(24) == expected
    again.remove_font(again.fonts[0])
    assert again.review(again.legend[0]).best(24) != expected


def test_a_project_answers_alike_whatever_the_caches_history(symbols_folder, tmp_path):
    folder = shutil.copytree(symbols_folder, tmp_path / "symbols")
    first = open_project(folder).index().dictionary
    save_image(folder / "new.png", symbol("sofa"))
    assert open_project(folder).index().dictionary.key == first.key
    clear_cache()
    assert open_project(folder).index().dictionary.key == first.key


def test_two_searches_may_have_one_example(job):
    project = reviewed(job)
    project.add(Search((Example(LAMP),), name="light", threshold=2))
    assert [(it.name, len(it.verdicts)) for it in opened(job).searches] == [("lamp", 1), ("light", 0)]


def test_a_query_is_saved_only_with_work_but_is_where_the_user_stopped(job):
    project = opened(job)
    project.set_bookmark(Bookmark(project.ask(MOTOR)))
    again = opened(job)
    assert again.searches == [] and np.array_equal(again.bookmark.search.examples[0].image, MOTOR)
    again.update(again.bookmark.search, name="motor")
    project.set_bookmark(Bookmark(project.ask(LAMP)))
    assert totals(job) == {"motor": 3}


def test_two_programs_keep_each_others_changes_to_one_search(job):
    reviewed(job)
    one, other = opened(job), opened(job)
    review = one.review(one.legend[0])
    one.judge(one.legend[0], {hit_on(review, LAMPS[0]).region: False})
    one.update(one.legend[0], name="light")
    other.judge(other.legend[0], {hit_on(review, LAMPS[2]).region: True})
    other.update(replace(other.legend[0], name="stale"), threshold=0.5)
    assert one.save()
    for project in (one, other, opened(job)):
        (search,) = project.legend
        assert (search.name, search.threshold, sorted(search.verdicts.values())) == (
            "light",
            0.5,
            [False, False, True],
        )


def test_a_change_just_after_another_program_deleted_the_search_leaves_no_ghost(job):
    reviewed(job)
    one, other = opened(job), opened(job)
    stale = other.legend[0]
    one.remove(one.legend[0])
    other.update(stale, name="light")
    assert opened(job).searches == []


def test_reading_makes_and_changes_nothing(job):
    opened(job, read_only=True).add(Search((Example(LAMP),), name="lamp"))
    assert not list(data_folder().iterdir())
    path = reviewed(job).path
    before = path.read_bytes()
    project = opened(job, read_only=True)
    project.remove(*project.searches)
    assert path.read_bytes() == before and sorted(it.name for it in job.iterdir()) == [
        "cover.png",
        "plan.png",
    ]


@pytest.mark.parametrize("carrier", ["key.symlegend", "first.symproject"])
def test_a_legend_is_imported_as_a_copy_with_no_verdict(job, tmp_path, carrier):
    first = reviewed(job, file=tmp_path / "first.symproject")
    first.update(first.legend[0], pose=Pose(mirror=False))
    first.export_legend(tmp_path / "key.symlegend")
    second = opened(write_job(tmp_path / "second", 1))
    for _ in range(2):
        (copy,) = second.import_legend(tmp_path / carrier)
    assert (copy.name, copy.pose, copy.threshold, copy.verdicts) == ("lamp", Pose(mirror=False), 0.87, {})
    second.update(copy, name="light")
    assert totals(tmp_path / "second") == {"light": 6} and totals(tmp_path / "first.symproject") == {
        "lamp": 5
    }
    with pytest.raises(SymbrowserError, match="import it"):
        open_project(shutil.copy(tmp_path / "key.symlegend", tmp_path / "key.symproject"))


def test_the_legend_folder_stays_in_charge_of_its_entries(job):
    file = save_image(job / "legend" / "lamp.png", LAMP)
    assert reviewed(job).legend[0].legend_file == "legend/lamp.png"
    file = file.rename(job / "legend" / "light.png")
    assert opened(job).count().totals == {"light": 5}
    save_image(file, np.pad(LAMP, 1, constant_values=255))
    assert opened(job).count().totals == {"light": 5}
    file.rename(job.parent / "away.png")
    assert [(it.name, len(it.verdicts)) for it in opened(job).searches] == [("", 1)]
    (job.parent / "away.png").rename(file)
    project = opened(job)
    project.update(project.legend[0], name="my own name")
    assert totals(job) == {"my own name": 5}


def test_two_programs_that_find_a_new_legend_file_make_one_entry(job):
    save_image(job / "legend" / "lamp.png", LAMP)
    one, other = open_project(job), open_project(job)
    one.index(pages=True, kind="symbols")
    one.update(one.legend[0], threshold=0.5)
    other.index(pages=True, kind="symbols")
    assert [(it.name, it.threshold) for it in opened(job).searches] == [("lamp", 0.5)]


@pytest.mark.parametrize(
    "fields",
    [{"sizes": (0.5, 2)}, {"threshold": "high"}, {"threshold": float("nan")}, {"name": 3}, {"id": 1}],
)
def test_a_value_of_the_wrong_kind_is_refused_before_it_is_stored(job, fields):
    project = opened(job)
    with pytest.raises(SymbrowserError, match=next(iter(fields))):
        project.update(project.ask(LAMP), **fields)
    assert not project.store.unsaved
