"""Which project a collection opens with, as its files are moved, copied, replaced and saved again."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from symbrowser import open_project
from symbrowser.collection.decoding import raster
from symbrowser.core.errors import SourceMissingError
from symbrowser.indexing.cache.folders import clear_cache
from symbrowser.samples.symbol_sample import draw_symbol
from tests.project.jobs import COVER, MOTOR, opened, reviewed, totals, write_job
from tests.search.sheets import paper, stamp
from tests.support import save_image

REVIEWED = {"lamp": 5}


@pytest.fixture
def job(tmp_path):
    reviewed(write_job(tmp_path / "job"))
    return tmp_path / "job"


def name_motors(project):
    project.update(project.ask(MOTOR), name="motor")


def test_a_folder_that_is_moved_with_its_files_renamed_keeps_its_project(job, tmp_path):
    moved = job.rename(tmp_path / "København")
    (moved / "cover.png").rename(moved / "fol. 2r א.PNG")
    assert totals(moved) == REVIEWED
    name_motors(opened(moved))
    assert totals(moved.rename(job)) == REVIEWED | {"motor": 3}


def test_a_copy_and_a_job_with_the_same_cover_are_other_jobs(job, tmp_path):
    assert totals(shutil.copytree(job, tmp_path / "copy")) == {}
    shutil.rmtree(job)
    assert totals(write_job(tmp_path / "other", 1)) == {}


def test_the_original_keeps_its_review_after_a_copy_was_opened_while_it_was_away(job, tmp_path):
    copy = shutil.copytree(job, tmp_path / "copy")
    away = job.rename(tmp_path / "unplugged")
    assert opened(copy).count().totals == REVIEWED
    name_motors(opened(away.rename(job)))
    assert (totals(job), totals(copy)) == (REVIEWED | {"motor": 3}, REVIEWED)


@pytest.mark.parametrize("first", ["new", "archived"])
def test_a_new_job_in_the_old_ones_place_starts_afresh_and_the_old_one_keeps_its_review(job, tmp_path, first):
    archived, sheet = job.rename(tmp_path / "archived"), paper()
    stamp(sheet, "sofa", 200, 200)
    save_image(job / "another.png", sheet)
    opened({"new": job, "archived": archived}[first])
    assert (opened(job).searches, totals(archived)) == ([], REVIEWED)


def test_a_new_issue_of_every_sheet_keeps_the_legend_and_says_what_is_set_aside(job):
    save_image(job / "cover.png", COVER[::-1].copy())
    (job / "plan.png").unlink()
    project = opened(job)
    assert project.count().totals == {"lamp": 4} and "cover.png" in project.notes[0]
    assert opened(write_job(job)).count().totals == REVIEWED


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("cover.png", {"compress_level": 0}),
        ("cover.png", {"format": "JPEG", "quality": 50}),
        ("title.bmp", {}),
    ],
)
def test_a_page_that_is_saved_again_keeps_its_verdicts(job, name, options):
    (job / "cover.png").unlink()
    Image.fromarray(COVER).save(job / name, **options)
    project = opened(job)
    assert [hit.status for hit in project.count().hits if hit.verdict is not None] == ["rejected"]
    assert project.notes == []


def test_a_pdf_that_is_saved_again_keeps_its_verdicts(tmp_path):
    def save(title):
        pages = [Image.fromarray(page).convert("1") for page in (COVER, COVER[::-1])]
        pages[0].save(tmp_path / "set.pdf", save_all=True, append_images=pages[1:], title=title)
        return tmp_path / "set.pdf"

    before = reviewed(save("first")).count().rows()
    assert opened(save("second")).count().rows() == before == [["lamp", 7, 3, 4]]


def test_another_decoder_changes_nothing(job, monkeypatch):
    monkeypatch.setattr(raster, "dark_on_light", lambda grey, alpha: grey // 2 + 100)
    clear_cache()
    assert totals(job) == REVIEWED


def test_two_programs_that_open_a_new_collection_at_once_share_one_project(tmp_path):
    job = write_job(tmp_path / "job")
    with ThreadPoolExecutor(4) as pool:
        assert len({project.path for project in pool.map(open_project, [job] * 4)}) == 1
        named = pool.map(lambda _: open_project(job, file=tmp_path / "a.symproject"), range(4))
        for project in list(named):
            project.update(project.ask(MOTOR), name="motor")
    assert len(open_project(tmp_path / "a.symproject").legend) == 4


def test_after_saving_as_a_file_the_folder_and_other_windows_go_on_in_that(job, tmp_path):
    project, other = opened(job), opened(job)
    project.save_as(tmp_path / "job.symproject")
    name_motors(other)
    assert other.path == opened(job).path == tmp_path / "job.symproject"
    assert totals(tmp_path / "job.symproject") == REVIEWED | {"motor": 3}
    project.save_as(tmp_path / "second.symproject")
    project.remove(project.legend[0])
    assert (totals(job), totals(tmp_path / "job.symproject")) == ({"motor": 3}, REVIEWED | {"motor": 3})


def test_a_folder_finds_the_file_that_moved_with_it(tmp_path):
    project = reviewed(write_job(tmp_path / "site" / "job"))
    project.save_as(tmp_path / "site" / "job.symproject")
    name_motors(project)
    moved = (tmp_path / "site").rename(tmp_path / "moved")
    assert opened(moved / "job").path == moved / "job.symproject"
    assert totals(moved / "job") == REVIEWED | {"motor": 3}


def test_without_its_file_a_folder_opens_as_it_was_saved_and_says_so(job, tmp_path):
    file = tmp_path / "job.symproject"
    opened(job).save_as(file)
    away = file.rename(tmp_path / "away")
    project = opened(job)
    assert project.count().totals == REVIEWED and "job.symproject is no longer there" in project.notes[0]
    away.rename(file)
    assert opened(job).path == file

    file.rename(away)
    name_motors(opened(job))
    away.rename(file)
    assert (totals(job), totals(file)) == (REVIEWED | {"motor": 3}, REVIEWED)


def test_a_project_whose_images_moved_says_so_and_learns_only_their_true_place(tmp_path):
    file = tmp_path / "job.symproject"
    reviewed(write_job(tmp_path / "job"), file=file)
    moved = (tmp_path / "job").rename(tmp_path / "moved")
    save_image(tmp_path / "wrong" / "1.png", COVER[::-1].copy())
    assert "other images" in opened(tmp_path / "wrong", file=file).notes[0]
    with pytest.raises(SourceMissingError, match=r"job\.symproject are no longer at"):
        open_project(file)
    opened(moved, file=file)
    assert totals(file) == REVIEWED


def test_an_offices_legend_does_not_make_two_jobs_one(tmp_path):
    for seed, name in enumerate(("first", "second")):
        write_job(tmp_path / name, seed)
        for symbol in ("lamp", "motor", "diode", "earth"):
            save_image(tmp_path / name / "legend" / f"{symbol}.png", draw_symbol(symbol, 70))
    reviewed(tmp_path / "first")
    (tmp_path / "first").rename(tmp_path / "done")
    assert not any(search.verdicts for search in opened(tmp_path / "second").searches)
    assert totals(tmp_path / "done")["lamp"] == 5


def test_a_renamed_original_keeps_its_review_though_its_copy_was_opened_first(job, tmp_path):
    shutil.copytree(job, tmp_path / "copy")
    job.rename(tmp_path / "renamed")
    opened(tmp_path / "copy")
    assert totals(tmp_path / "renamed") == {"lamp": 5}
