import os

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's cache and verdicts, and from other tests'."""
    monkeypatch.setenv("SYMBROWSER_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("SYMBROWSER_DATA", str(tmp_path_factory.mktemp("data")))
