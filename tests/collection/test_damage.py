"""Damaged input gives a usable result or a one-line error, in little memory. Nothing else may escape."""

import io
import re
import tempfile
import tracemalloc
import zipfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from symbrowser.collection import limits
from symbrowser.collection.opening import open_collection
from symbrowser.core.errors import SymbrowserError
from tests.collection.drawing import flag
from tests.collection.formats import FORMATS

HOSTILE = [
    b"",
    b"nan",
    b"-1",
    b"0",
    b"1e999",
    b"1e-320",
    b"9" * 5000,
    b'"',
    b"\0",
    b"\xff",
    b"\n",
    b"<",
    b"&a;",
]
HOSTILE += [b"null", b"[]", b"{}", b"true", b"*a", b"../..", b",", b"999999999"]
LABELS = {
    "label table": {"labels.csv": 'file,label\npage.png,"a, b"\nother.png,c\n'},
    "grec": {
        "a.gt.xml": '<t><model id="1" name="a"/><testimage name="page"><refmodel ref="1"/></testimage></t>'
    },
}


def encoded(suffix):
    stream, picture = io.BytesIO(), Image.fromarray(flag())
    if suffix == "svg":
        return (
            b'<svg width="30mm" height="20mm" viewBox="0 0 90 60"><path d="M9 9H70V50" stroke="red"/></svg>'
        )
    if suffix == "zip":
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(zipfile.ZipInfo("a/page.png"), encoded("png"), zipfile.ZIP_DEFLATED)
            archive.writestr(zipfile.ZipInfo("labels.csv"), "file,label\npage.png,a")
    elif suffix == "tiff":
        picture.save(stream, suffix, save_all=True, append_images=[picture], compression="tiff_lzw")
    elif suffix == "pdf":
        picture.save(stream, suffix, creationDate=None, modDate=None)
    else:
        picture.save(stream, suffix)
    return stream.getvalue()


@st.composite
def damaged(draw, content):
    """Cut the content short, overwrite bytes, or replace its words and numbers."""
    for _ in range(draw(st.integers(1, 3))):
        place = draw(st.integers(0, len(content)))
        words = [word.span() for word in re.finditer(rb'"[^"]*"|\[[^][]*\]|[\w.]+', content)]
        how = draw(st.sampled_from(["word", "word", "bytes", "cut"]))
        if how == "word" and words:
            start, stop = draw(st.sampled_from(words))
            quote = b'"' if content[start] == ord('"') and draw(st.booleans()) else b""
            content = content[:start] + quote + draw(st.sampled_from(HOSTILE)) + quote + content[stop:]
        elif how == "bytes":
            noise = draw(st.binary(min_size=1, max_size=4))
            content = content[:place] + noise + content[place + len(noise) :]
        else:
            content = content[:place]
    return content


@contextmanager
def clear_errors():
    try:
        yield
    except SymbrowserError as error:
        assert len(str(error).splitlines()) == 1
        assert len(str(error)) < 500


def use(files, *, boxes=False):
    tracemalloc.start()
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, clear_errors():
            for name, content in files.items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_bytes(content)
            for item in open_collection(folder, boxes=boxes).items:
                with clear_errors():
                    image = item.load()
                    assert (image.ndim, image.dtype) == (2, np.uint8)
                    assert image.min() < image.max()
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("suffix", ["png", "jpeg", "tiff", "bmp", "gif", "ppm", "webp", "pdf", "svg", "zip"])
@given(data=st.data())
def test_damaged_images(suffix, data):
    content = data.draw(damaged(encoded(suffix)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, "MAX_PIXELS", 1_000_000)  # so that the memory cap also checks the limit
        use({f"page.{suffix}": content})


@pytest.mark.parametrize("name", FORMATS | LABELS)
@given(data=st.data())
def test_damaged_labels_and_boxes(name, data):
    files = {path: text.encode() for path, text in (FORMATS | LABELS)[name].items()}
    victim = data.draw(st.sampled_from(sorted(files)))
    files[victim] = data.draw(damaged(files[victim]))
    use({**files, "page.png": encoded("png")}, boxes=name in FORMATS)
