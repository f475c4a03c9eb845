import pytest

from symbrowser.collection.opening import open_collection
from symbrowser.core.errors import SymbrowserError, UsageError
from tests.collection.drawing import write


def listed(folder, names, **options):
    """Labels never need pixels, so the files are empty."""
    for name in names.split():
        write(folder / name, "")
    return open_collection(folder, **options)


def labels_of(collection):
    return [item.label for item in collection.items]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("cap/1.png coil/1.png loose.png", ["cap", "coil", None]),
        ("cap/train/1.png cap/test/1.png coil/train/1.png", ["cap", "cap", "coil"]),
        ("set/Test/cap/1.png set/validation/coil/1.png", ["cap", "coil"]),
        ("all/greek/c1/1.png all/latin/c1/1.png", ["greek/c1", "latin/c1"]),
        ("car/1.png plane/1.png train/1.png", ["car", "plane", "train"]),
        ("test/1.png train/cap/1.png train/coil/1.png", [None, "cap", "coil"]),
        ("test/images/1.png train/images/1.png", [None, None]),
        ("scans/1.png scans/2.png", [None, None]),
        ("bird01.png bird02.png device0-1.png device0-12.png", ["bird", "bird", "device0", "device0"]),
        ("a/gate_valve_1.png a/gate_valve_2.png a/pump_1.png", ["gate_valve", "gate_valve", "pump"]),
    ],
)
def test_folders_and_names_give_classes(tmp_path, names, expected):
    assert labels_of(listed(tmp_path, names)) == expected


@pytest.mark.parametrize(
    "names",
    [
        "000123.png 000124.png 100123.png",
        "symbol001.png symbol002.png image01.png image02.png",
        "0001-000.png 0001-001.png 0002-000.png 0002-001.png",
        "page1-01.png page1-02.png page2-01.png page2-02.png",
        "IMG_0001.jpg IMG_0002.jpg DSC_0001.jpg DSC_0002.jpg",
        "UAT_047_22_1.png UAT_047_22_2.png UAT_047_23_1.png UAT_047_23_2.png",
        "a01-000u-00-00.png a01-000u-00-01.png a01-003x-00-00.png a01-003x-00-01.png",
        "valve1.png valve2.png valve3.png",
        "valve1.png pump1.png tank1.png",
    ],
)
def test_serial_numbers_are_not_classes(tmp_path, names):
    assert listed(tmp_path, names).label_sources == ("none",)


@pytest.mark.parametrize(
    "text",
    [
        'file,label\na.png,"x, y"\nsub/b.png,007\n',
        "\ufeffFile Name;LABEL\r\na.png;x, y\r\n\r\n;\r\nsub\\b.png;007",
        "Labels of 2024\t\n\nclass\timage\twriter\n x, y \tA.PNG\t1\n007\tC:\\scans\\sub\\b.png\t2\n",
        'sep=,\nfile,label,\n./a.png, "x, y",\nfile,label,\nb,007,\n',
        "a.jpg|x, y\nb.jpg|007\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    write(tmp_path / "Labels.CSV", text)
    collection = listed(tmp_path, "a.png sub/b.png")
    assert (labels_of(collection), collection.label_source, collection.notes) == (["x, y", "007"], "csv", ())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"file,label\nx/a.png,gate, valve\n", "line 2: the row has more cells"),
        (b'file,label\nx/a.png,"open\ny/a.png,shut\n', "line 2: a quote"),
        (b"file,label\nx/a.png,one\nx/a.png,two\n", "line 3: x/a.png is labelled both"),
        (b"file,label\na.png,one\n", "a.png could be x/a.png or y/a.png"),
        (b"file,label,Label\nx/a.png,one,two\n", "two columns"),
        (b"file,label\nx/a.png,caf\xe9\n", "not UTF-8"),
    ],
)
def test_a_doubtful_table_is_never_used(tmp_path, content, cause):
    (tmp_path / "labels.csv").write_bytes(content)
    collection = listed(tmp_path, "x/a.png y/a.png")
    assert collection.label_source == "folders"
    assert cause in collection.notes[0]
    with pytest.raises(SymbrowserError, match=cause):
        open_collection(tmp_path, labels="csv")


def test_missing_images_and_missing_labels_are_both_told(tmp_path):
    write(tmp_path / "labels.csv", "file,label\ndog/1.png,dog\ncat/2.png,cat\n")
    collection = listed(tmp_path, "dog/1.png dog/2.png")
    assert labels_of(collection) == ["dog", None]
    assert ["cat/2.png" in collection.notes[0], "dog/2.png" in collection.notes[1]] == [True, True]


def test_each_split_may_have_its_own_table(tmp_path):
    write(tmp_path / "test" / "labels.csv", "file,label\n1.png,'=1+1\n")
    write(tmp_path / "train" / "labels.csv", "file,label\n1.png,e\u0301\n")
    assert labels_of(listed(tmp_path, "test/1.png train/1.png")) == ["=1+1", "\xe9"]


def test_a_table_of_boxes_does_not_label_its_pages(tmp_path):
    write(tmp_path / "boxes.csv", "image,label,x,y,width,height\na.png,valve,1,2,3,4\n")
    collection = listed(tmp_path, "a.png")
    assert (collection.label_sources, collection.notes) == (("none",), ())


def test_grec_ground_truth(tmp_path):
    models = '<model id="m1" name="gate"/><model id="m2" name="sink"/>'
    images = "".join(f'<testimage name="i{n}.png"><refmodel ref="m{3 - n}"/></testimage>' for n in (1, 2))
    write(tmp_path / "test.gt.xml", f"<test><models>{models}</models>{images}</test>")
    collection = listed(tmp_path, "i1.png i2.png")
    assert (labels_of(collection), collection.label_source) == (["sink", "gate"], "grec")


def test_the_user_chooses_among_the_sources_on_offer(tmp_path):
    assert listed(tmp_path, "a/cat1.png a/dog1.png b/cat2.png").label_sources == ("folders", "names", "none")
    assert labels_of(open_collection(tmp_path, labels="names")) == ["cat", "dog", "cat"]
    assert labels_of(open_collection(tmp_path, labels="none")) == [None] * 3
    with pytest.raises(UsageError, match="folders, names, none"):
        open_collection(tmp_path, labels="csv")
