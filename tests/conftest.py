import os

import pytest
from hypothesis import settings

from tests.support import write_symbols, write_words

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's cache and verdicts, and from other tests'."""
    monkeypatch.setenv("SYMBROWSER_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("SYMBROWSER_DATA", str(tmp_path_factory.mktemp("data")))


@pytest.fixture(scope="session")
def symbols_folder(tmp_path_factory):
    """Class folders of hand-drawn symbols. Shared, so tests leave it as it is."""
    return write_symbols(tmp_path_factory.mktemp("symbols"))


@pytest.fixture(scope="session")
def words_folder(tmp_path_factory):
    return write_words(tmp_path_factory.mktemp("words"))
