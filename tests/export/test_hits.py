import csv
import json
import os
import zipfile

import numpy as np
import pypdfium2
import pytest

from symbrowser import SymbrowserError, export_marks, index_pages, open_collection, read_boxes
from symbrowser.collection.boxes import Annotation
from symbrowser.core.errors import UsageError
from symbrowser.export.hits import Results, export_results
from symbrowser.export.marked_pages import colour_for
from symbrowser.export.targets import check_target
from tests.search.sheets import boxed, hit_on, indexed, lamps_and_motors
from tests.support import save_image

resource = pytest.importorskip("resource")

PAGE, LAMPS, MOTORS = lamps_and_motors()
SUFFIXES = ("csv", "json", "zip", "pdf", "png", "svg")


@pytest.fixture
def index(tmp_path):
    return indexed(tmp_path / "pages", PAGE)


@pytest.fixture
def results(index):
    review = index.review(boxed(index, LAMPS[0], name="=Λαμπ"))
    verdicts = {hit_on(review, LAMPS[1]).region: False, hit_on(review, LAMPS[2]).region: True}
    review = index.review(review.search.judged(verdicts)).with_threshold(0.9)
    return Results(index, review.hits(review.marked()), query=review.search.examples[0].image)


def test_every_export_shows_the_verdicts_on_screen(index, results, tmp_path):
    for suffix in ("csv", "json", "zip", "pdf"):
        export_marks(tmp_path / f"hits.{suffix}", index, results.hits)

    rows = list(csv.DictReader((tmp_path / "hits.csv").read_text("utf-8-sig").splitlines()))
    assert sorted((row["status"], row["counted"]) for row in rows) == [
        ("accepted", "yes"), ("automatic", "yes"), ("automatic", "yes"), ("rejected", "no"),
    ]  # fmt: skip
    assert {row["name"] for row in rows} == {"'=Λαμπ"}

    coco = json.loads((tmp_path / "hits.json").read_text())
    assert coco["images"] == [{"id": 1, "file_name": "1.png", "width": 640, "height": 420}]
    (tmp_path / "hits.json").rename(tmp_path / "pages" / "hits.json")
    assert set(read_boxes(index.collection)) == {
        Annotation("1.png", hit.box, "=Λαμπ") for hit in results.counted
    }

    with zipfile.ZipFile(tmp_path / "hits.zip") as crops:
        assert len(crops.namelist()) == 3

    with pypdfium2.PdfDocument(tmp_path / "hits.pdf") as document:
        page = document[0]
        picture = page.render(640 / page.get_width(), rev_byteorder=True).to_numpy()[..., :3].astype(int)
        assert page.get_textpage().get_text_range().count("=Λαμπ") == 3
    coloured = np.abs(picture - colour_for(0)).sum(axis=2) < 90
    outlined = [
        coloured[box.y + box.height - 4 : box.y + box.height + 4, box.x + box.width // 2].any()
        for box in LAMPS
    ]
    assert outlined == [True, False, True, True]

    with pytest.raises(UsageError, match=r"\.csv"):
        export_marks(tmp_path / "hits.xls", index, [])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_export_among_the_pages_is_not_searched_and_can_be_written_again(results, tmp_path, suffix):
    for _ in range(2):
        export_results(tmp_path / "pages" / f"out.{suffix}", results)
    collection = open_collection(tmp_path / "pages")
    assert [page.name for page in index_pages(collection, kind="symbols").items] == ["1.png"]
    assert collection.label_source == "none" and bool(read_boxes(collection)) == (suffix == "json")


def test_a_marked_pdf_can_still_be_opened_by_itself(results, tmp_path):
    export_results(tmp_path / "out.pdf", results)
    assert len(index_pages(open_collection(tmp_path / "out.pdf"), kind="symbols").items) == 1


@pytest.mark.parametrize(
    "name", ["pages/1.png", "pages/boxes.csv", "link/1.png", "outside.png", "hard.png", "pages/../query.png"]
)
def test_no_name_of_an_input_can_be_exported_to(index, tmp_path, name):
    pages, query = tmp_path / "pages", save_image(tmp_path / "query.png", PAGE)
    (pages / "boxes.csv").write_text("image,label,x,y,width,height")
    (tmp_path / "link").symlink_to(pages)
    (pages / "2.png").symlink_to(save_image(tmp_path / "outside.png", PAGE))
    os.link(pages / "1.png", tmp_path / "hard.png")
    with pytest.raises(SymbrowserError, match="it is an input"):
        check_target(tmp_path / name, None, [pages, query])
    check_target(save_image(tmp_path / "other.png", PAGE), None, [pages, query])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_export_that_is_cut_short_fails_and_leaves_the_earlier_one(results, tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    export_results(path, results)
    whole, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    for share in (0.3, 0.9):
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * len(whole)), limits[1]))
        try:
            with pytest.raises(SymbrowserError, match="Cannot write"):
                export_results(path, results)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == whole and sorted(each.name for each in tmp_path.iterdir()) == [
        path.name,
        "pages",
    ]
