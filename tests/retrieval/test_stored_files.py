"""Dictionaries and verdicts: what users keep."""

import hashlib
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from symbrowser.retrieval.verdicts import load_names, load_verdicts, save_names, save_verdicts

from symbrowser import SymbrowserError, build_index, load_dictionary, open_collection, train_dictionary
from symbrowser.core.files import data_folder
from symbrowser.indexing.dictionary import Dictionary
from symbrowser.indexing.manifest import digest_of
from tests.support import symbol, write_symbols

ATOMS = np.arange(12, dtype=np.float32).reshape(3, 4)
SMALL = Dictionary("scip-ksvd", {"radii": 4}, 1, 30, {"atoms": ATOMS}, {"Residual": [0.5]})


def write_by_hand(path, version):
    header = {"format": version, "contents": ["atoms"], "method": "scip-ksvd", "settings": {"radii": 4}}
    header |= {"seed": 1, "images": 30, "convergence": {"Residual": [0.5]}}
    np.savez(
        path, atoms=ATOMS, **{"symbrowser-dictionary": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    )
    return path


def same(one, other):
    return (one.key, one.settings, one.seed, one.convergence) == (
        other.key,
        other.settings,
        other.seed,
        other.convergence,
    )


def test_dictionary_format_1_opens_and_a_newer_one_is_refused_by_name(tmp_path):
    assert same(load_dictionary(write_by_hand(tmp_path / "one.npz", 1)), SMALL)
    with pytest.raises(SymbrowserError, match=r"two\.npz is from a newer"):
        load_dictionary(write_by_hand(tmp_path / "two.npz", 2))


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255), st.booleans())
def test_a_damaged_dictionary_is_refused_or_comes_back_whole(tmp_path, where, flip, truncate):
    path = tmp_path / "d.symdict"
    SMALL.save(path)
    data = bytearray(path.read_bytes())
    data[int(where * len(data))] ^= flip
    path.write_bytes(data[: int(where * len(data))] if truncate else data)
    try:
        assert same(load_dictionary(path), SMALL)
    except SymbrowserError as error:
        assert "d.symdict is damaged" in str(error)


def test_a_dictionary_serves_another_collection_with_its_own_settings(symbols_folder, tmp_path):
    other = open_collection(write_symbols(tmp_path / "other", ["sofa", "motor", "door", "fuse"], 6))
    dictionary = train_dictionary(other, "scip-ksvd", settings={"angles": 16})
    collection = open_collection(symbols_folder)
    index = build_index(collection, dictionary=dictionary)
    assert index.method.angles == 16
    assert index.search(symbol("stairs", 9))[0].item.label == "stairs"
    with pytest.raises(SymbrowserError, match="trained with angles=16"):
        build_index(collection, dictionary=dictionary, settings={"angles": 12})
    with pytest.raises(SymbrowserError, match="is for scip-ksvd"):
        build_index(collection, "dense-shape", dictionary=dictionary)


def test_the_digest_that_verdicts_are_stored_under_never_changes():
    expected = int.from_bytes(hashlib.sha256(b"2 3 \0\1\2\3\4\5").digest()[:8], "big", signed=True)
    assert digest_of(np.asfortranarray(np.arange(6, dtype=np.uint8).reshape(2, 3))) == expected


def test_verdict_format_1_opens_and_a_newer_one_is_left_alone():
    path = data_folder() / "verdicts.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(
            """PRAGMA user_version = 1;
            CREATE TABLE verdicts (query INTEGER, image INTEGER, accepted, PRIMARY KEY (query, image));
            CREATE TABLE names (image INTEGER PRIMARY KEY, name TEXT);
            INSERT INTO verdicts VALUES (1, -2, 1), (1, 3, 0), (4, 3, 1);
            INSERT INTO names VALUES (-2, '007');"""
        )
        assert (load_verdicts(1), load_names()) == ({-2: True, 3: False}, {-2: "007"})
        database.execute("PRAGMA user_version = 2")
    before = path.read_bytes()
    with pytest.raises(SymbrowserError, match="newer"):
        save_names({5: "x"})
    assert path.read_bytes() == before


KILLED_WRITES = """
import os, sys, numpy as np
from symbrowser.core.files import save_csv
from symbrowser.retrieval import dictionary, shelf, verdicts

class Fatal(dict):
    def items(self):
        yield from super().items()
        os._exit(9)

os.fsync = lambda _: os._exit(9)
kind, path = sys.argv[1], __import__("pathlib").Path(sys.argv[2])
if kind == "verdicts":
    verdicts.save_verdicts(1, Fatal({image: False for image in range(200_000)}))
elif kind == "dictionary":
    dictionary.Dictionary("gfd", {}, 0, 0, {}).save(path)
elif kind == "cache":
    shelf.write_arrays(path, Fatal({"a": np.zeros(100_000)}))
else:
    save_csv(path, ["a"], [[1]])
"""


@pytest.mark.parametrize("kind", ["verdicts", "dictionary", "cache", "export"])
def test_being_killed_during_a_write_leaves_the_earlier_data_whole(kind, tmp_path):
    path = tmp_path / "earlier"
    path.write_text("earlier")
    save_verdicts(1, {2: True})
    assert subprocess.run([sys.executable, "-c", KILLED_WRITES, kind, path], check=False).returncode == 9
    assert (path.read_text(), load_verdicts(1)) == ("earlier", {2: True})
