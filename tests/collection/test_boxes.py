import pickle

import numpy as np
import pytest
from PIL import Image

from symbrowser.collection import documents
from symbrowser.collection.boxes import Annotation, read_boxes
from symbrowser.collection.decoding.frames import Frame
from symbrowser.collection.opening import open_collection
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.geometry import Box
from tests.collection.drawing import flag, ring, save, write
from tests.collection.formats import ALTO, FORMATS, OUTLINE, PAGE_XML

VALVE = Annotation("page.png", Box(8, 6, 64, 48), "valve")
SHEET = np.pad(flag(), ((0, 60), (0, 70)), constant_values=255)
HEADER = "image,label,x,y,width,height\n"


def annotated(folder, files):
    save(folder / "page.png", SHEET)
    for name, text in files.items():
        write(folder / name, text)
    return folder


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_box(tmp_path, name):
    assert read_boxes(open_collection(annotated(tmp_path, FORMATS[name]))) == [VALVE]
    assert read_boxes(open_collection(tmp_path / "page.png")) == [VALVE]


def test_a_file_that_is_not_named_after_its_image_may_name_it(tmp_path):
    files = {"0001.xml": PAGE_XML.format(160, 120, OUTLINE).replace("old name", "page")}
    assert read_boxes(open_collection(annotated(tmp_path, files))) == [VALVE]


def test_boxes_become_labelled_items(tmp_path):
    collection = open_collection(annotated(tmp_path, FORMATS["coco"]), boxes=True)
    (item,) = collection.items
    assert (item.name, item.label, collection.cut) == ("page.png@8,6,64,48", "valve", "boxes")
    assert np.array_equal(item.load(), SHEET[6:54, 8:72])
    assert np.array_equal(pickle.loads(pickle.dumps(item)).load(), SHEET[6:54, 8:72])


def test_each_page_is_decoded_once_in_any_order_until_it_changes(tmp_path, monkeypatch):
    rows = [f"{page}.png,a,{x},0,40,40\n" for page in "abc" for x in range(5)]
    for page in "abc":
        save(tmp_path / f"{page}.png")
    write(tmp_path / "boxes.csv", HEADER + "".join(rows))
    decoded, load = [], Frame.load
    monkeypatch.setattr(Frame, "load", lambda page: decoded.append(page.file.name) or load(page))
    items = open_collection(tmp_path, boxes=True).items
    for position in np.random.default_rng(0).permutation(30) % 15:
        assert np.array_equal(items[position].load(), flag()[:40, position % 5 :][:, :40])
    assert sorted(decoded) == ["a.png", "b.png", "c.png"]
    save(tmp_path / "a.png", ring())
    assert np.array_equal(items[0].load(), ring()[:40, :40])


def test_boxes_are_in_the_pixels_of_the_upright_image(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    save(tmp_path / "page.jpg", np.rot90(SHEET), exif=exif, quality=95)
    write(tmp_path / "page.txt", "3 0.25 0.25 0.4 0.4")
    (item,) = open_collection(tmp_path, boxes=True).items
    assert item.label == "3"
    assert np.array_equal(item.load() < 128, SHEET[6:54, 8:72] < 128)


def test_splits_with_the_same_file_names_keep_their_own_boxes(tmp_path):
    for number, split in enumerate(("test", "train")):
        save(tmp_path / split / "images" / "1.png")
        write(tmp_path / split / "labels" / "1.txt", f"{number} 0.5 0.5 0.2 0.2")
    found = [(box.page, box.label) for box in read_boxes(open_collection(tmp_path))]
    assert found == [("test/images/1.png", "0"), ("train/images/1.png", "1")]
    (tmp_path / "test" / "images" / "1.png").unlink()
    assert [box.label for box in read_boxes(open_collection(tmp_path))] == ["1"]


def test_a_page_in_two_formats_is_read_once_and_words_beat_lines(tmp_path):
    files = {"a/page.xml": PAGE_XML.format(160, 120, ""), "b/page.xml": PAGE_XML.format(160, 120, OUTLINE)}
    collection = open_collection(annotated(tmp_path, files), boxes=True)
    assert [item.label for item in collection.items] == ["valve"]
    assert "not taken from a/page.xml" in collection.notes[0]


@pytest.mark.parametrize("text", [PAGE_XML.format(160, 120, ""), ALTO.replace("valve", "a valve")])
def test_lines_are_not_passed_off_as_words(tmp_path, text):
    collection = open_collection(annotated(tmp_path, {"page.xml": text}), boxes=True)
    assert collection.items[0].label == "a valve"
    assert "whole lines" in collection.notes[0]


def test_whatever_is_left_out_is_told(tmp_path):
    rows = "page.png,edge,-5,100,20,50\npage.png,off,500,0,9,9\ngone.png,lost,0,0,9,9\n"
    collection = open_collection(annotated(tmp_path, {"b.csv": HEADER + rows, "c.xml": "<"}), boxes=True)
    assert [item.name for item in collection.items] == ["page.png@0,100,15,20"]
    for note, words in zip(collection.notes, ["c.xml", "gone.png", "off the page"], strict=True):
        assert words in note


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"b.csv": HEADER + "page.png,a,1,2,n/a,4"}, "line 2: 'n/a' is not a coordinate"),
        ({"b.csv": HEADER + "page.png,a,1.280,2,3,4"}, "thousands"),
        ({"b.csv": HEADER + "page.png,a,0.5,0.5,0.1,0.1"}, "fractions"),
        ({"b.csv": "image,label,x,y\npage.png,a,1,2"}, "column is missing"),
        ({"page.txt": "0 80 60 20 20"}, "fractions of 1"),
        ({"page.txt": "2 0.5 0.5 0.1 0.1", "classes.txt": "a\nb"}, "class 2 has no name"),
        ({"page.gtp": "1 2 3 4 a\n1 2 3"}, "line 2"),
        ({"page.xml": PAGE_XML.format(120, 160, OUTLINE)}, "120 × 160 pixels"),
        ({"page.xml": '<!DOCTYPE a [<!ENTITY b "c">]><alto>&b;</alto>'}, "entities"),
        ({"a.json": '{"annotations": []}'}, "'categories' is missing"),
        ({"a.json": "[" * 100_000}, "not valid JSON"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(tmp_path, files, cause):
    with pytest.raises(SymbrowserError, match=cause):
        read_boxes(open_collection(annotated(tmp_path, files)))


def test_large_xml_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_XML_BYTES", 100)
    with pytest.raises(SymbrowserError, match="larger than"):
        open_collection(annotated(tmp_path, FORMATS["alto"]), boxes=True)


def test_a_collection_without_boxes(tmp_path):
    assert (
        read_boxes(open_collection(annotated(tmp_path, {"page.txt": "Dear Sir,", "meta.json": "{}"}))) == []
    )
    with pytest.raises(SymbrowserError, match="has no boxes"):
        open_collection(tmp_path, boxes=True)
