"""The samples that the window offers, generated once and kept in the cache."""

import tempfile
from pathlib import Path

from symbrowser.core.files import cache_folder, write_error
from symbrowser.core.progress import Progress
from symbrowser.core.version import VERSION
from symbrowser.samples.catalogue import write_sample


def stock_folder(name: str) -> Path:
    return (cache_folder() / "symbrowser-samples" / VERSION / name).resolve()


def stocked_sample(name: str, progress: Progress) -> Path:
    folder = stock_folder(name)
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            write_sample(name, Path(scratch, name), progress=progress)
            Path(scratch, name).rename(folder)
    except OSError as error:
        if not folder.is_dir():  # otherwise another window was just quicker
            raise write_error(folder, error) from error
    return folder
