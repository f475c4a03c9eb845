"""Dictionaries as each released format wrote them. Never remake these files: add a migration."""

from pathlib import Path

import pytest

import symbrowser
from symbrowser.methods.registry import METHODS

FILES = sorted(Path(__file__).parent.glob("released/*/*.symdict"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_it_still_ranks_well(path, request):
    folder = request.getfixturevalue(f"{METHODS[path.stem].kind}_folder")
    index = symbrowser.build_index(symbrowser.open_collection(folder), dictionary=path)
    assert symbrowser.evaluate(index).map > (0.5 if path.stem.startswith("sift") else 0.8)


def test_the_files_are_there():
    assert len(FILES) >= 7
