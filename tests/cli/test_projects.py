import csv
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from symbrowser import Pose, Sizes, open_project
from symbrowser.cli.main import main
from symbrowser.core.files import cache_folder, data_folder
from tests.project.jobs import LAMP, LAMPS, MOTOR, opened, reviewed, write_job
from tests.search.sheets import LETTER, letter
from tests.support import save_image

HEADER = "name,page,x,y,width,height,status"
SECOND_LAMP = ",".join(map(str, LAMPS[1]))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_job(tmp_path / "job")
    save_image(tmp_path / "key" / "lamp.png", LAMP)
    save_image(tmp_path / "more" / "motor.png", MOTOR)

    def run(line, status=0):
        assert main([*shlex.split(line), "--format", "csv"]) == status, capsys.readouterr().err
        printed = capsys.readouterr()
        assert status == 0 or printed.out == ""
        return printed.err if status else list(csv.DictReader(printed.out.splitlines()))

    return run


@pytest.fixture
def count(run):
    return lambda words: {row["name"]: int(row["total"]) for row in run(f"count {words} --kind symbols")}


def test_a_project_gathers_legends_verdicts_and_options_and_the_api_agrees(count):
    Path("v.csv").write_text(f"{HEADER}\nlamp,cover.png,{SECOND_LAMP},rejected")
    assert count("job key --verdicts v.csv --threshold 0.87") == {"lamp": 5}
    assert count("job key") == {"lamp": 6} and not list(data_folder().iterdir())
    assert count("job key --verdicts v.csv --threshold 0.87 --project a.symproject") == {"lamp": 5}
    both = count("job more --project a.symproject")
    assert (
        both
        == count("a.symproject")
        == open_project("a.symproject").count().totals
        == {"lamp": 5, "motor": 3}
    )
    assert count("job key --project a.symproject --no-mirror --sizes 0.5:2") == both
    assert {(it.pose, it.sizes) for it in open_project("a.symproject").searches} == {
        (Pose(mirror=False), Sizes(0.5, 2))
    }
    assert count("job key") == {"lamp": 6}


def test_without_a_project_only_that_collections_own_work_applies_and_nothing_is_written(
    count, run, tmp_path
):
    project = reviewed(tmp_path / "job")
    before = project.path.read_bytes()
    Path("key/lamp.png").rename("key/light.png")
    assert (count("job"), count("job key"), count("job more")) == ({"lamp": 5}, {"light": 5}, {"motor": 3})
    assert len(run("spot job key/light.png")) == 5
    assert count(f"{write_job(tmp_path / 'other', 1)} key") == {"light": 6}
    assert project.path.read_bytes() == before


def test_counting_needs_no_folder_to_write_in(count, monkeypatch, tmp_path):
    monkeypatch.setenv("SYMBROWSER_DATA", str(tmp_path / "key" / "lamp.png" / "data"))
    assert count("job key") == {"lamp": 6}


def test_an_exported_table_with_its_status_edited_gives_verdicts(count):
    count("job key --export hits.csv")
    rows = list(csv.DictReader(Path("hits.csv").read_text("utf-8-sig").splitlines()))
    assert sorted(int(row["ask"]) for row in rows) == list(range(1, len(rows) + 1))
    doubtful = next(row for row in rows if row["counted"] == "no")
    rows[0]["status"], doubtful["status"] = " Rejected", "ACCEPTED"
    with Path("edited.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [["Level 2"], [], list(rows[0]), *(row.values() for row in rows)]
        )
    count("job key --verdicts edited.csv --export again.csv")
    again = csv.DictReader(Path("again.csv").read_text("utf-8-sig").splitlines())
    judged = {
        (row["page"], row["x"], row["y"], row["counted"])
        for row in again
        if row["status"].endswith("ed") and not row["ask"]
    }
    assert judged == {
        (row["page"], row["x"], row["y"], it) for row, it in ((rows[0], "no"), (doubtful, "yes"))
    }


def test_a_later_verdict_on_the_same_hit_replaces_the_earlier(count):
    x, y, width, height = LAMPS[1]
    for shift, status, expected in ((0, "rejected", 5), (-2, "accepted", 6), (-3, "rejected", 5)):
        Path("v.csv").write_text(f"{HEADER}\nLamp,COVER.png,{x + shift},{y},{width},{height},{status}")
        assert count("job key --verdicts v.csv --threshold 0.87 --project a.symproject") == {"lamp": expected}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"lamp,cover.png,{SECOND_LAMP},maybe", "line 3: 'maybe' is no status"),
        (f"pump,cover.png,{SECOND_LAMP},accepted", "line 3: nothing is called 'pump'"),
        (f"lamp,third.png,{SECOND_LAMP},accepted", "line 3: the collection has no 'third.png'"),
        ("lamp,cover.png,1,2,wide,4,accepted", "line 3: 'wide' is not a coordinate"),
        ("lamp,cover.png,9000,2,30,40,accepted", "line 3: it has no box on cover.png"),
        ("lamp,cover.png,,,,,accepted", "line 3: it has no box"),
    ],
)
def test_one_bad_verdict_is_named_and_none_is_kept(run, count, row, cause):
    count("job key --project a.symproject")
    Path("v.csv").write_text(f"{HEADER}\nlamp,cover.png,{SECOND_LAMP},rejected\n{row}")
    assert cause in run("count job --project a.symproject --verdicts v.csv", 1)
    assert open_project("a.symproject").legend[0].verdicts == {}


def test_cutouts_take_projects_verdicts_and_counts(run, symbols_folder):
    query = symbols_folder / "lamp" / "0.png"
    first = run(f"query {symbols_folder} {query} --method gfd --top 28 --project a.symproject")
    Path("v.csv").write_text(f"name,page,status\n{query},{first[1]['item']},rejected")
    run(f"query {symbols_folder} {query} --verdicts v.csv --project a.symproject")
    again = run("query a.symproject --top 28 --export hits.csv")
    assert [again[0]["score"], again[-1]["item"]] == [first[0]["score"], first[1]["item"]]
    assert Path("hits.csv").read_text("utf-8-sig").count("rejected") == 1
    assert run(f"count {symbols_folder} key --cutouts") == [{"name": "lamp", "total": "4"}]


def test_typing_a_word_implies_words(run, tmp_path):
    save_image(tmp_path / "letter" / "1.png", letter(LETTER[:2])[0])
    open_project("letter").index(pages=True, kind="symbols")
    assert run("spot letter --text company --top 1")[0]["query"] == "company"


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("count job key --export nowhere/hits.csv", 2, "no folder nowhere"),
        ("count job key --export job/folder.csv", 2, "it is a folder"),
        ("count job key --export job/old.pdf", 1, "it is an input"),
        ("count job/old.pdf key --export job/old.pdf", 1, "it is an input"),
        ("count more job --export job/old.pdf", 1, "it is an input"),
        ("spot more job/old.pdf#1 --export job/old.pdf", 1, "it is an input"),
        ("count job key --verdicts v.csv --export v.csv", 1, "it is an input"),
        ("evaluate job -o job/cover.png", 1, "it is an input"),
        ("count job key --project job.db", 2, ".symproject"),
        ("count job key --project v.csv", 1, "v.csv is damaged, or is not a project"),
        ("count job key --sizes 5:1", 2, "Sizes run"),
    ],
)
def test_a_bad_path_or_option_is_refused_before_any_image_is_read(run, line, status, cause):
    Path("job/folder.csv").mkdir()
    for name in ("job/old.pdf", "v.csv"):
        Path(name).write_text("mine")
    assert cause in run(line, status)
    assert not list(cache_folder().iterdir()) and Path("job/old.pdf").read_text() == "mine"


@pytest.mark.parametrize(
    "line",
    [
        "spot job key/lamp.png --kind symbols",
        "count job key --kind symbols",
        "query job key/lamp.png --method gfd",
    ],
)
def test_the_export_is_written_though_nobody_reads_the_output(run, line):
    words = [sys.executable, "-u", "-m", "symbrowser", *line.split(), "--export", "hits.csv"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.close()
    assert process.returncode == 0 and Path("hits.csv").exists()


@pytest.fixture
def tuned(run):
    """A project whose legend folder's lamp has been renamed, and may not be turned."""
    save_image(Path("job/legend/lamp.png"), LAMP)
    project = opened("job", file="a.symproject")
    project.update(project.legend[0], name="Lamp 24V", pose=Pose(rotation=False), sizes=Sizes(0.5, 2))
    return project


def legend_in(file):
    return [(it.name, it.pose, it.sizes) for it in opened(file, read_only=True).legend]


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("count job/cover.png --project a.symproject", 0),
        ("count job job/legend --project a.symproject", 0),
        ("count job --project a.symproject --no-mirror --sizes 1:1 --verdicts v.csv", 1),
        ("count a.symproject --rotation", 0),
    ],
)
def test_what_the_user_chose_survives_other_images_a_repeated_legend_and_a_failure(run, tuned, line, status):
    Path("v.csv").write_text(f"{HEADER}\nlump,cover.png,{SECOND_LAMP},rejected")
    run(line, status)
    assert legend_in("a.symproject") == [("Lamp 24V", Pose(rotation=False), Sizes(0.5, 2))]


def test_what_the_user_chose_survives_the_legend_folders_absence(run, tuned):
    Path("job/legend").rename("away")
    run("count job --project a.symproject")
    Path("away").rename("job/legend")
    assert legend_in("a.symproject") == [("Lamp 24V", Pose(rotation=False), Sizes(0.5, 2))]


def test_a_legend_file_brings_its_settings_to_a_job_that_has_its_pictures(run, tuned):
    tuned.export_legend("office.symlegend")
    save_image(write_job(Path("other"), 1) / "legend" / "lamp.png", LAMP)
    run("count other office.symlegend --kind symbols --project b.symproject")
    assert legend_in("b.symproject") == legend_in("a.symproject")
    assert "is a legend" in run("count other --project office.symlegend", 2)


def test_a_switch_and_a_verdict_can_be_taken_back(count, tuned):
    for status, total in (("rejected", 5), ("withdrawn", 6)):
        Path("v.csv").write_text(f"{HEADER}\nLamp 24V,cover.png,{SECOND_LAMP},{status}")
        count("a.symproject --project a.symproject --rotation --threshold 0.87 --verdicts v.csv")
        assert count("a.symproject") == {"Lamp 24V": total}
    assert legend_in("a.symproject")[0][1] == Pose()


@pytest.mark.parametrize("line", ["other job/cover.png --boxes", "job/cover.png key"])
def test_the_boxes_beside_a_single_sheet_are_an_input(run, line):
    boxes = f"image,label,x,y,width,height\ncover.png,lamp,{SECOND_LAMP}\n"
    Path("job/boxes.csv").write_text(boxes)
    write_job(Path("other"))
    assert "is an input" in run(f"count {line} --export job/boxes.csv", 1)
    assert Path("job/boxes.csv").read_text() == boxes
