import csv
import json

import pytest

from symbrowser.cli.main import main
from symbrowser.samples.symbol_sample import draw_symbol
from tests.search.sheets import lamps_and_motors
from tests.support import save_image


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page, lamps, motors = lamps_and_motors()
    save_image(tmp_path / "pages" / "10.png", page[:200])
    save_image(tmp_path / "pages" / "2.png", page)
    for name in ("lamp", "motor"):
        save_image(tmp_path / "key" / f"{name}.png", draw_symbol(name, 70))
    boxes = [
        ("image", "label", "x", "y", "width", "height"),
        ("2.png", "M", *motors[0]),
        ("2.png", "H", *lamps[0]),
    ]
    (tmp_path / "pages" / "boxes.csv").write_text("\n".join(",".join(map(str, row)) for row in boxes))
    return lambda line: (main(line.split()), *capsys.readouterr())


def test_spot_lists_what_counts_or_the_top_hits(run):
    status, out, _ = run("spot pages key/motor.png --kind symbols --format csv")
    rows = list(csv.reader(out.splitlines()))
    assert status == 0 and rows[0] == ["query", "rank", "page", "x", "y", "width", "height", "score"]
    assert [row[:3] for row in rows[1:]] == [["key/motor.png", rank, "2.png"] for rank in "123"]
    assert len(json.loads(run("spot pages key/motor.png --kind symbols --top 5 --format json")[1])) == 5


def test_count_takes_a_folder_or_named_boxes_as_its_legend(run, tmp_path):
    _, out, _ = run("count pages key --kind symbols --format csv --export marked.pdf")
    assert out.splitlines() == ["name,total,2.png,10.png", "lamp,8,4,4", "motor,3,3,0"]
    assert (tmp_path / "marked.pdf").read_bytes().startswith(b"%PDF")
    assert sorted(run("count pages pages --boxes --kind symbols --format csv")[1].splitlines()[1:]) == [
        "H,8,4,4",
        "M,3,3,0",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("spot pages", "no query"),
        ("count pages --kind symbols", "no legend"),
        ("spot pages key/lamp.png --export hits.doc", ".pdf"),
        ("spot pages --text lamp --kind symbols", "searched for words"),
    ],
)
def test_bad_usage_exits_2_with_one_line(run, line, message):
    status, out, err = run(line)
    assert (status, out) == (2, "") and message in err and err.count("\n") == 1
