import base64
import csv
import io
import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import symbrowser
from symbrowser.cli.main import main
from tests.search.sheets import LETTER, letter
from tests.support import save_image

PAGE, WORDS = letter(LETTER)


@pytest.fixture
def project(tmp_path):
    """Two pages in blue ink, the second upside down."""
    blue = np.stack([PAGE, PAGE, np.maximum(PAGE, 190)], axis=-1)
    save_image(tmp_path / "pages" / "fol. 2r.png", blue)
    save_image(tmp_path / "pages" / "fol. 10r.png", np.ascontiguousarray(blue[::-1, ::-1]))
    project = symbrowser.open_project(tmp_path / "pages", file=tmp_path / "a.symproject")
    project.index(pages=True, kind="words")
    return project


def spot(project, *words):
    return main(["spot", str(project.path), *map(str, words)])


def test_the_concordance_has_each_hit_in_its_line_in_colour_and_in_page_order(project, tmp_path):
    hit = project.review(project.ask(symbrowser.Query(text="regiment"))).counted()[0]
    project.remark(hit.region, note="=1+1 <b>odd</b>")
    exports = [part for name in ("c.html", "c.zip", "c.csv") for part in ("--export", tmp_path / name)]
    assert spot(project, "--text", "regiment, kitchen", *exports) == 0
    html = (tmp_path / "c.html").read_text("utf-8")
    assert re.findall(r"<tr><td>(.*?)<td>(\d)", html)[:2] == [("fol. 2r", "2"), ("fol. 2r", "5")]
    assert "&lt;b&gt;odd" in html and "kitchen <span>not found" in html
    snippets = [
        np.array(Image.open(io.BytesIO(base64.b64decode(it))), int)
        for it in re.findall(r'base64,(.*?)"', html)
    ]
    assert len(snippets) == 4 and all((it[..., 2] - it[..., 0]).max() > 80 for it in snippets)
    for snippet in snippets[1], snippets[2]:  # line 5 of each page, which the word begins
        assert (
            np.flatnonzero(
                (snippet[2, :, 0] - snippet[2, :, 2] > 60)
                | (snippet[len(snippet) // 2, :, 0] - snippet[len(snippet) // 2, :, 2] > 60)
            ).mean()
            < 0.4 * snippet.shape[1]
        )
    with zipfile.ZipFile(tmp_path / "c.zip") as archive:
        rows = list(csv.DictReader(io.StringIO(archive.read("concordance.csv").decode("utf-8-sig"))))
        assert len(rows) == 4 and {row["snippet"] for row in rows} <= set(archive.namelist())
    assert "'=1+1 <b>odd</b>" in [row["note"] for row in rows] and "regiment" in rows[0]["text"]
    table = list(csv.DictReader((tmp_path / "c.csv").read_text("utf-8-sig").splitlines()))
    assert {(row["sheet"], row["line"]) for row in table if row["counted"] == "yes"} == {
        (sheet, line) for sheet in ("fol. 2r", "fol. 10r") for line in "25"
    }


def test_page_xml_has_the_confirmed_words_and_no_others(project, tmp_path, capsys):
    assert spot(project, "--text", "orders", "--export", tmp_path / "w.page.zip") == 2
    assert "No word is confirmed" in capsys.readouterr().err
    search = project.ask(symbrowser.Query(text='"orders"'))
    hits = project.review(search).counted()
    chosen = [next(hit for hit in hits if hit.position == position) for position in (0, 1)]
    project.judge(search, {hit.region: True for hit in chosen})
    assert spot(project, "--export", tmp_path / "w.xml") == 2 and not (tmp_path / "w.xml").exists()
    assert spot(project, "--export", tmp_path / "w.page.zip") == 0
    with zipfile.ZipFile(tmp_path / "w.page.zip") as archive:
        assert archive.namelist() == ["fol. 2r.xml", "fol. 10r.xml"]
        root = ElementTree.fromstring(archive.read("fol. 2r.xml"))
    (word,) = root.findall("{*}Page/{*}TextRegion/{*}TextLine/{*}Word")
    assert word.findtext("{*}TextEquiv/{*}Unicode") == "orders"
    assert word.find("{*}Coords").get("points").startswith(f"{chosen[0].box.x},{chosen[0].box.y} ")
    assert root.find("{*}Page").get("imageFilename") == "fol. 2r.png"
