import os
import pickle
import shutil
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image

from symbrowser.collection import listing
from symbrowser.collection.decoding import pillow_access
from symbrowser.collection.opening import open_collection
from symbrowser.core.errors import Cancelled, ImageError, SymbrowserError
from tests.collection.drawing import fill, flag, ring, save, write
from tests.support import Listener


def names(collection):
    return [item.name for item in collection.items]


def test_names_of_any_kind_sort_naturally(tmp_path):
    expected = [f"København/fol. {leaf} א.PNG" for leaf in ("2r", "2v", "10r")] + ["København 2/a.png"]
    collection = open_collection(fill(tmp_path, *expected[::-1]))
    assert names(collection) == expected
    assert np.array_equal(collection.items[0].load(), flag())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_loads(tmp_path):
    (item,) = open_collection(fill(tmp_path, os.fsdecode(b"caf\xe9.png"))).items
    assert np.array_equal(item.load(), flag())


def test_clutter_is_ignored_but_unsupported_images_are_reported(tmp_path):
    for name in ("Thumbs.db", ".DS_Store", "._a.png", "__MACOSX/a.png", "README.md", "LICENSE", "plan.dwg"):
        write(tmp_path / name, "text")
    save(tmp_path / "no extension", format="PNG")
    collection = open_collection(fill(tmp_path, "a.png"))
    assert names(collection) == ["a.png", "no extension"]
    assert [(file.name, "PDF" in file.reason) for file in collection.skipped] == [("plan.dwg", True)]


def test_bad_files_give_their_reasons_and_spare_the_rest(tmp_path):
    fill(tmp_path, "a.pbm")
    for name, text in {"b.png": "", "c.png": "text", "d.pdf": "%PDF-1.4"}.items():
        write(tmp_path / name, text)
    collection = open_collection(tmp_path)
    good, empty, text = collection.items
    assert np.array_equal(good.load(), flag())
    with pytest.raises(ImageError, match="empty"):
        empty.load()
    with pytest.raises(ImageError, match="not an image"):
        text.load()
    assert [file.name for file in collection.skipped] == ["d.pdf"]


def test_listing_decodes_nothing(tmp_path, monkeypatch):
    fill(tmp_path, "a.png", "b.jpg", "c.tif")
    monkeypatch.delattr(pillow_access, "Pillow")
    assert names(open_collection(tmp_path)) == ["a.png", "b.jpg", "c.tif"]


@pytest.mark.parametrize(("name", "options"), [("a.tif", {}), ("a.tif", {"big_tiff": True}), ("a.pdf", {})])
def test_a_blank_page_keeps_the_numbers_of_the_others(tmp_path, name, options):
    first, *rest = (Image.fromarray(page).convert("1") for page in (flag(), flag() | 255, ring()))
    collection = open_collection(save(tmp_path / name, first, save_all=True, append_images=rest, **options))
    assert names(collection) == [f"{name}#{number}" for number in (1, 2, 3)]
    assert np.array_equal(collection.items[2].load(), ring())
    with pytest.raises(ImageError, match="no ink"):
        collection.items[1].load()


def test_a_tiff_thumbnail_is_not_a_page(tmp_path):
    thumbnail = Image.fromarray(ring(16))
    thumbnail.encoderinfo = {"tiffinfo": {254: 1}}
    assert names(open_collection(save(tmp_path / "a.tif", save_all=True, append_images=[thumbnail]))) == [
        "a.tif"
    ]


@pytest.fixture
def archive(tmp_path):
    content = save(tmp_path / "loose" / "a.png").read_bytes()
    (tmp_path / "download").mkdir()
    with zipfile.ZipFile(tmp_path / "download" / "set.ZIP", "w", zipfile.ZIP_DEFLATED) as file:
        for name in ("set/cat/1.png", "set\\dog\\1.png", "__MACOSX/set/._1.png"):
            file.writestr(name, content)
    return tmp_path / "download" / "set.ZIP"


def test_a_zip_reads_like_a_folder(archive):
    collection = open_collection(archive)
    assert [(item.name, item.label) for item in collection.items] == [
        ("set/cat/1.png", "cat"),
        ("set/dog/1.png", "dog"),
    ]
    assert np.array_equal(pickle.loads(pickle.dumps(collection.items[1])).load(), flag())
    assert list(archive.parent.iterdir()) == [archive]


def test_a_zip_in_a_folder_is_entered_only_if_there_are_no_other_images(archive):
    assert names(open_collection(archive.parent)) == ["set.ZIP/set/cat/1.png", "set.ZIP/set/dog/1.png"]
    collection = open_collection(fill(archive.parent, "unpacked.png"))
    assert (names(collection), [file.name for file in collection.skipped]) == (["unpacked.png"], ["set.ZIP"])


def test_a_member_that_unzips_too_large_is_refused(archive, monkeypatch):
    monkeypatch.setattr(listing, "MAX_UNZIPPED_BYTES", 10)
    with pytest.raises(ImageError, match="unzips to more than"):
        open_collection(archive).items[0].load()


@pytest.mark.skipif(os.name != "posix", reason="links need privileges")
def test_links_are_followed_but_not_in_circles(tmp_path):
    root = fill(tmp_path / "root", "a/1.png")
    (root / "a" / "up").symlink_to(root)
    (root / "b").symlink_to(fill(tmp_path / "elsewhere", "2.png"))
    (root / "lost.png").symlink_to(tmp_path / "nowhere")
    collection = open_collection(root)
    assert names(collection) == ["a/1.png", "b/2.png"]
    assert [file.name for file in collection.skipped] == ["lost.png"]


def test_listing_can_be_cancelled(tmp_path):
    with pytest.raises(Cancelled):
        open_collection(fill(tmp_path, "a.png"), progress=Listener(cancel_at="Listing files"))


def test_the_stamp_changes_with_the_file(tmp_path):
    source = open_collection(fill(tmp_path / "set", "a.bmp")).items[0].source
    before = source.stamp
    assert source.stamp == before
    shutil.copy2(save(tmp_path / "b.bmp", ring()), tmp_path / "set" / "a.bmp")
    assert source.stamp != before


def test_a_drawing_in_two_formats_is_pointed_out(tmp_path):
    (note,) = open_collection(fill(tmp_path, "plan.png", "plan.pdf", "other.pdf")).notes
    assert note.endswith("count twice: plan.pdf.")


@pytest.mark.parametrize(
    ("name", "cause"), [("gone", "no folder or file"), ("", "no images"), ("a.zip", "damaged zip")]
)
def test_what_is_no_collection_says_why(tmp_path, name, cause):
    write(tmp_path / "a.zip", "PK")
    with pytest.raises(SymbrowserError, match=cause):
        open_collection(tmp_path / name)
