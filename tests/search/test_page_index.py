import numpy as np
import pytest
from PIL import Image

from symbrowser.collection.opening import open_collection
from symbrowser.core.errors import UsageError
from symbrowser.core.files import cache_folder
from symbrowser.core.geometry import Box
from symbrowser.samples.symbol_sample import draw_symbol
from symbrowser.search.building import index_pages
from tests.search.sheets import are_at, boxed, indexed, lamps_and_motors, paper, stamp
from tests.support import Listener, save_image

LAMP = draw_symbol("lamp", 70)


def test_crops_from_the_stored_tiles_are_the_pages_pixels(tmp_path):
    rng = np.random.default_rng(0)
    page = np.where(rng.random((700, 1100)) < 0.01, 0, rng.integers(250, 256, (700, 1100))).astype(np.uint8)
    store = indexed(tmp_path, page).store
    for box in [Box(0, 0, 1100, 700), Box(500, 500, 30, 30), Box(-9, 505, 2000, 400), Box(512, 0, 512, 512)]:
        assert np.array_equal(store.crop(0, box), box.crop(page))


def test_the_symbol_on_page_three_is_found_past_a_blank_page(tmp_path):
    first, third = paper(), paper()
    stamp(first, "sofa", 200, 200)
    box = stamp(third, "lamp", 300, 100)
    frames = [Image.fromarray(page) for page in (first, paper(), third)]
    frames[0].save(tmp_path / "scan.tif", save_all=True, append_images=frames[1:])
    index = index_pages(open_collection(tmp_path), kind="symbols")
    hits = index.search(LAMP)
    assert are_at(hits, [box]) and hits[0].page == "scan.tif#3"
    assert [skipped.name for skipped in index.skipped] == ["scan.tif#2"]


def test_boxes_on_a_turned_photograph_are_where_it_is_seen(tmp_path):
    page, lamps, _ = lamps_and_motors()
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(page)).save(tmp_path / "photo.jpg", exif=exif, quality=95)
    index = index_pages(open_collection(tmp_path), kind="symbols")
    search = boxed(index, lamps[0])
    assert np.abs(search.query.examples[0] - lamps[0].crop(page).astype(int)).mean() < 3
    assert are_at(index.review(search).counted(), lamps)


def test_only_a_changed_page_is_indexed_again_and_it_is_never_stale(tmp_path):
    page, _, _ = lamps_and_motors()
    indexed(tmp_path, page, page[::-1].copy())
    changed, listener = paper(), Listener()
    box = stamp(changed, "lamp", 400, 300)
    save_image(tmp_path / "2.png", changed)
    index = index_pages(open_collection(tmp_path), kind="symbols", progress=listener)
    assert listener.totals["Indexing pages"] == 1
    assert are_at([hit for hit in index.search(LAMP) if hit.page == "2.png"], [box])
    assert len(list(cache_folder().rglob("*.page"))) == 2


def test_a_damaged_page_in_the_cache_is_made_again(tmp_path):
    page, lamps, _ = lamps_and_motors()
    indexed(tmp_path, page)
    (path,) = cache_folder().rglob("*.page")
    path.write_bytes(path.read_bytes()[:1000])
    assert are_at(index_pages(open_collection(tmp_path), kind="symbols").search(LAMP), lamps)


def test_a_legend_folder_is_not_searched(tmp_path):
    save_image(tmp_path / "Legend" / "lamp.png", LAMP)
    assert [page.name for page in indexed(tmp_path, lamps_and_motors()[0]).items] == ["1.png"]


def test_a_method_for_cut_out_symbols_is_refused(tmp_path):
    save_image(tmp_path / "1.png", LAMP)
    with pytest.raises(UsageError, match="one matcher"):
        index_pages(open_collection(tmp_path), "scip-ksvd")
