"""The package as a guest in another program, and on a system where little can be written."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import symbrowser

IMPORTS = """
import warnings, numpy, cv2, numba, scipy.sparse, scipy.special
from PIL import Image
before = Image.MAX_IMAGE_PIXELS, list(warnings.filters)
import symbrowser
for name in symbrowser.__all__:
    getattr(symbrowser, name)
assert (Image.MAX_IMAGE_PIXELS, warnings.filters) == before
"""


def test_importing_changes_neither_pillows_limit_nor_the_warnings():
    subprocess.run([sys.executable, "-c", IMPORTS], check=True)


@pytest.mark.parametrize("suffix", ["png", "tif", "gif", "jpg", "bmp"])
def test_the_hosts_limit_neither_binds_us_nor_is_changed(suffix, tmp_path, monkeypatch):
    Image.fromarray(np.pad(np.zeros((40, 40), np.uint8), 30, constant_values=255)).save(
        tmp_path / f"a.{suffix}"
    )
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 1000)
    assert symbrowser.query_image(tmp_path / f"a.{suffix}").shape == (100, 100)
    assert Image.MAX_IMAGE_PIXELS == 1000


def test_kernels_are_kept_in_our_cache_when_numba_has_nowhere_to_write(tmp_path):
    package = Path(symbrowser.__file__).parent
    shutil.copytree(package, tmp_path / "symbrowser", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "symbrowser" / "learning" / "__pycache__").touch()
    environment = {
        name: it for name, it in os.environ.items() if name not in ("XDG_CACHE_HOME", "NUMBA_CACHE_DIR")
    }
    script = "import symbrowser; print(symbrowser.omp([[1., 0.]], [[1., 0.]], max_atoms=1).sum())"
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment | {"HOME": os.devnull}
    )
    assert float(printed) == 1 and list(Path(os.environ["SYMBROWSER_CACHE"]).rglob("*.nbi"))


def test_every_public_name_says_what_it_takes():
    for name in symbrowser.__all__:
        public = getattr(symbrowser, name)
        if not isinstance(public, type):
            arguments = public.__code__.co_varnames[
                : public.__code__.co_argcount + public.__code__.co_kwonlyargcount
            ]
            assert [it for it in arguments if f"{it}: " not in public.__doc__] == [], name
