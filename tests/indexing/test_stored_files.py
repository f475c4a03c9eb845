"""Dictionaries, and files that are being written when the program is killed."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from symbrowser import SymbrowserError, build_index, load_dictionary, open_collection, train_dictionary
from symbrowser.indexing.dictionary import Dictionary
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


KILLED_WRITES = """
import os, sys, numpy as np
from symbrowser.core.files import save_csv
from symbrowser.indexing import dictionary
from symbrowser.indexing.cache import array_file

class Fatal(dict):
    def items(self):
        yield from super().items()
        os._exit(9)

os.fsync = lambda _: os._exit(9)
kind, path = sys.argv[1], __import__("pathlib").Path(sys.argv[2])
if kind == "dictionary":
    dictionary.Dictionary("gfd", {}, 0, 0, {}).save(path)
elif kind == "cache":
    array_file.write_arrays(path, Fatal({"a": np.zeros(100_000)}))
else:
    save_csv(path, ["a"], [[1]])
"""


@pytest.mark.parametrize("kind", ["dictionary", "cache", "export"])
def test_being_killed_during_a_write_leaves_the_earlier_data_whole(kind, tmp_path):
    path = tmp_path / "earlier"
    path.write_text("earlier")
    assert subprocess.run([sys.executable, "-c", KILLED_WRITES, kind, path], check=False).returncode == 9
    assert path.read_text() == "earlier"
