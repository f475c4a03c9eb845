import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from symbrowser import Query, SymbrowserError, build_index, open_collection
from symbrowser.core.errors import Cancelled
from symbrowser.core.files import cache_folder
from symbrowser.indexing.cache import folders as cache
from symbrowser.indexing.method_steps import CHUNK
from tests.support import Listener, save_image, symbol

QUERY = Query((symbol("diode", 50),))


@pytest.fixture
def folder(symbols_folder, tmp_path):
    return shutil.copytree(symbols_folder, tmp_path / "collection")


def build(folder, method=None, **options):
    listener = Listener()
    return build_index(open_collection(folder), method, progress=listener, **options), listener.totals


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def test_reopening_does_no_work_and_nothing_is_written_in_the_collection(folder):
    before = files_in(folder)
    first, _ = build(folder)
    again, work = build(folder)
    assert work == {}
    np.testing.assert_array_equal(first.scores(QUERY), again.scores(QUERY))
    assert files_in(folder) == before


@pytest.mark.parametrize("method", ["dense-shape", "scip-ksvd"])
def test_only_changed_files_are_coded_and_the_result_is_as_if_new(method, folder, monkeypatch, tmp_path):
    before, _ = build(folder, method)
    (folder / "diode" / "1.png").unlink()
    (folder / "lamp" / "0.png").rename(folder / "lamp" / "moved.png")
    save_image(folder / "earth" / "0.png", symbol("motor"))
    save_image(folder / "sofa" / "0.png", symbol("sofa"))
    after, work = build(folder, method)
    assert (work["Reading images"], work["Coding images"]) == (3, 2)
    assert after.dictionary.key == before.dictionary.key
    assert all(after.search(item.load(), 1)[0].item == item for item in after.items)
    monkeypatch.setenv("SYMBROWSER_CACHE", str(tmp_path / "empty"))
    afresh, _ = build(folder, dictionary=before.dictionary)
    np.testing.assert_allclose(after.scores(QUERY), afresh.scores(QUERY), atol=1e-3)


def test_another_parameter_seed_or_program_is_never_answered_from_the_cache(folder, monkeypatch):
    build(folder, "scip-ksvd")
    assert "Coding images" in build(folder, "scip-ksvd", settings={"radii": 3})[1]
    assert "Coding images" in build(folder, "scip-ksvd", seed=1)[1]
    monkeypatch.setattr(cache, "program_key", lambda: "next release")
    assert "Coding images" in build(folder, "scip-ksvd")[1]


def test_a_makeshift_dictionary_is_replaced_when_the_collection_grows(folder, tmp_path):
    small = tmp_path / "small"
    shutil.copytree(folder / "lamp", small / "lamp")
    assert build(small)[0].dictionary.images == 4
    shutil.copytree(folder, small, dirs_exist_ok=True)
    assert build(small)[0].dictionary.images == 28


@pytest.mark.parametrize(
    ("replaced", "added", "kept"), [(2, 0, True), (0, 5, True), (28, 0, False), (8, 0, False), (0, 9, False)]
)
def test_a_dictionary_is_learned_again_once_the_collection_has_outgrown_it(
    replaced, added, kept, folder, monkeypatch, tmp_path
):
    first = build(folder)[0].dictionary
    for number, path in enumerate(
        [*files_in(folder)[:replaced], *(folder / f"{n}.png" for n in range(added))]
    ):
        save_image(path, symbol("sofa", number))
    second = build(folder)[0].dictionary
    monkeypatch.setenv("SYMBROWSER_CACHE", str(tmp_path / "empty"))
    assert second.key == (first.key if kept else build(folder)[0].dictionary.key)
    assert (second.key == first.key) == kept


@pytest.mark.skipif(
    not Path("/proc/self/maps").exists(), reason="reads the process's maps as Linux lists them"
)
def test_no_mapped_file_is_replaced_which_windows_would_refuse(folder, monkeypatch):
    def replace(source, target, real=os.replace):
        assert f" {target}\n" not in Path("/proc/self/maps").read_text()
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    still_open = [build(folder)[0]]
    save_image(folder / "new.png", symbol("sofa"))
    still_open += [build(folder)[0], build(folder, retrain=True)[0]]
    assert [len(index.items) for index in still_open] == [28, 29, 29]


def test_cancelled_indexing_resumes(folder):
    with pytest.raises(Cancelled):
        build_index(open_collection(folder), progress=Listener(cancel_at="Coding images"))
    index, work = build(folder)
    assert work["Coding images"] == len(index.items) - CHUNK
    assert "Describing images" not in work


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:]],
)
def test_any_damaged_cache_file_is_rebuilt(damage, folder):
    expected = build(folder)[0].scores(QUERY)
    for path in files_in(cache_folder()):
        path.write_bytes(damage(path.read_bytes()))
        np.testing.assert_array_equal(build(folder)[0].scores(QUERY), expected)


def test_a_file_that_changes_during_indexing_is_not_stored_as_its_old_self(folder):
    class Meddler(Listener):
        def __call__(self, stage, done, total):
            if stage == "Reading images" and done == total:
                save_image(folder / "lamp" / "0.png", symbol("sofa"))

    with pytest.raises(SymbrowserError, match=r"lamp/0\.png has changed"):
        build_index(open_collection(folder), progress=Meddler())
    assert build(folder)[0].search(symbol("sofa"), 1)[0].item.name == "lamp/0.png"


def test_two_programs_can_index_one_collection_at_once(folder):
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(lambda _: build(folder)[0].scores(QUERY), range(2))
    np.testing.assert_array_equal(one, other)


def test_a_full_disk_loses_nothing_that_was_saved(folder, monkeypatch):
    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    build(folder)
    save_image(folder / "new.png", symbol("sofa"))
    with monkeypatch.context() as patch, pytest.raises(SymbrowserError, match="No space"):
        patch.setattr(os, "fsync", no_space)
        build(folder)
    assert build(folder)[1]["Coding images"] == 1


def test_the_cache_is_bounded_and_clearing_it_spares_everything_else(folder, symbols_folder, monkeypatch):
    users_file = cache_folder() / "thesis.tex"
    users_file.write_text("mine")
    monkeypatch.setenv("SYMBROWSER_CACHE_GB", "0.000001")
    older, _ = build(symbols_folder)
    newer, _ = build(folder)
    assert not cache.folder_for(older.collection).exists()
    assert cache.folder_for(newer.collection).exists()
    cache.clear_cache()
    assert files_in(cache_folder()) == [users_file]
    assert newer.search(symbol("lamp", 9), 1)[0].item.label == "lamp"
