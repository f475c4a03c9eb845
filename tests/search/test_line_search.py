"""The reader on whole pages."""

import cv2
import numpy as np
import pytest
from matplotlib.figure import Figure

import symbrowser
from symbrowser.cli.main import main
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.geometry import Box, enclosing
from symbrowser.search.model import Example, Region, Search
from tests.search.sheets import LETTER, are_at, boxed, indexed, letter, paper, stamp, transcribe
from tests.support import save_image

PAGE, WORDS = letter(LETTER)


def boxes_of(*texts):
    return [box for text, box in WORDS if text in texts]


def counted(pages, text):
    return pages.review(Search(text=text)).counted()


def moved(matrix, boxes):
    corners = [
        [(b.x, b.y), (b.x + b.width, b.y), (b.x, b.y + b.height), (b.x + b.width, b.y + b.height)]
        for b in boxes
    ]
    return [Box(*cv2.boundingRect(it)) for it in cv2.transform(np.float32(corners), matrix)]


def squared(page):
    page = page.copy()
    page[::26], page[:, ::26] = np.minimum(page[::26], 150), np.minimum(page[:, ::26], 150)
    return page


def showing_through(page):
    return np.minimum(page, 255 - (255 - cv2.GaussianBlur(np.roll(page, 30, 0)[:, ::-1], (0, 0), 1.2)) // 3)


def in_shadow(page):
    return (page * np.linspace(0.25, 1, page.shape[1]) ** 2).astype(np.uint8)


@pytest.mark.parametrize(
    ("angle", "zoom", "spoil"),
    [
        (0, 1, squared),
        (0, 1, showing_through),
        (0, 1, in_shadow),
        (0, 3, None),
        (9, 1, None),
        (90, 1, None),
        (180, 1, None),
        (270, 0.7, None),
    ],
)
def test_a_word_is_found_however_the_page_lies(tmp_path, angle, zoom, spoil):
    page, side = spoil(PAGE) if spoil else PAGE, int(1.3 * zoom * max(PAGE.shape))
    matrix = cv2.getRotationMatrix2D((PAGE.shape[1] / 2, len(PAGE) / 2), angle, zoom)
    matrix[:, 2] += side / 2 - np.array(PAGE.shape[::-1]) / 2
    pages = indexed(tmp_path, cv2.warpAffine(page, matrix, (side, side), borderValue=255), kind="words")
    wanted = moved(matrix, boxes_of("regiment"))
    assert are_at(counted(pages, "regiment"), wanted, 0.5)
    cut_out = pages.store.crop(0, wanted[0])
    assert are_at(pages.search(cut_out, top=2), wanted, 0.5)


def test_parts_phrases_lists_and_absent_words(tmp_path):
    pages = indexed(tmp_path, PAGE, kind="words")
    assert are_at(counted(pages, "regi*"), boxes_of("regiment"), 0.6)
    assert are_at(counted(pages, "*ers"), boxes_of("orders", "letters"), 0.6)
    assert are_at(counted(pages, "march, COMPANY"), boxes_of("march", "company"), 0.6)
    (phrase,) = counted(pages, "under orders")
    assert (
        phrase.box.x
        < boxes_of("under")[0].x + 20
        < boxes_of("orders")[-1].x + 60
        < phrase.box.x + phrase.box.width
    )
    assert not counted(pages, "kitchen") and not counted(pages, "order")
    line = pages.context(0, phrase.box)
    assert (line.number, line.is_given) == (5, False) and line.text.endswith("orders")
    assert "does not know" in pages.review(Search(text="λόγος")).warning


@pytest.mark.parametrize("from_a_file", [False, True])
def test_a_boxed_part_is_found_inside_other_words(tmp_path, from_a_file):
    page, words = letter(("government and payment", "the regiment of the army", "a moment for the men"))
    pages, whole = indexed(tmp_path, page, kind="words"), dict(words)
    part = whole["regiment"]._replace(x=whole["regiment"].x + int(0.47 * whole["regiment"].width))
    part = part._replace(width=whole["regiment"].x + whole["regiment"].width - part.x)
    search = Search((Example(pages.store.crop(0, part)),)) if from_a_file else boxed(pages, part)
    hits = pages.review(search).best(4)
    for word in ("government", "payment", "regiment", "moment"):
        box = whole[word]
        assert any(
            box.x + 15 < hit.box.x < box.x + box.width and abs(hit.box.y - box.y) < 40 for hit in hits
        ), word


def test_a_page_that_is_there_twice_counts_twice(tmp_path):
    assert (
        pytest.approx([3, 3])
        == indexed(tmp_path, PAGE, PAGE, kind="words").review(Search(text="orders")).per_page()
    )


def test_pages_without_writing_are_refused(tmp_path):
    page = paper()
    page[200:203] = 0
    with pytest.raises(SymbrowserError, match="No writing"):
        indexed(tmp_path, page, kind="words")


@pytest.mark.parametrize("form", ["words", "lines", "alto"])
def test_a_transcription_is_searched_and_shown_but_never_measured(tmp_path, form):
    said = [("Zoë" if text == "march" else text, box) for text, box in WORDS]
    transcribe(tmp_path / "1.xml", PAGE, said, form)
    pages = indexed(tmp_path, PAGE, kind="words")
    (hit,) = counted(pages, "ZOE")
    assert hit.score == 1 and are_at([hit], boxes_of("march"), 0.9 if form == "words" else 0.2)
    assert pages.context(0, hit.box)[1:4] == (4, "and the company Zoë", True)
    assert "says" in pages.explain(pages.review(Search(text="zoe")), 0)[0].caption
    assert are_at(counted(pages, "ord*"), boxes_of("orders"), 0.6)
    assert not counted(pages, "march") and counted(pages.without_given_text(), "march")
    assert not counted(pages, '"zoe"') and not counted(pages.without_given_text(), "zoe")


def test_a_pdfs_text_is_found_at_its_place(tmp_path):
    import matplotlib

    figure = Figure((4, 3))
    figure.text(0.25, 0.5, "Ангарск harbour", size=18)
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(tmp_path / "a.pdf")
    pages = symbrowser.index_pages(symbrowser.open_collection(tmp_path / "a.pdf"), kind="words")
    (hit,) = counted(pages, "ангар*")
    assert (
        abs(hit.box.x - 200) < 8
        and hit.box.y < 299 < hit.box.y + hit.box.height
        and 150 < hit.box.width < 260
    )
    assert not pages.transcribed(0)


def test_a_box_made_much_shorter_still_stands_for_its_hit(tmp_path):
    pages = indexed(tmp_path, PAGE, kind="words")
    first = counted(pages, "regiment")[0]
    short = Region(first.region.page_id, first.box._replace(width=first.box.width // 3))
    hits = pages.review(Search(text="regiment", verdicts={short: True})).counted()
    assert len(hits) == 2 and hits[0].region == short


def test_accepted_hits_teach_and_the_project_keeps_what_was_learned(tmp_path):
    save_image(tmp_path / "pages" / "1.png", PAGE)
    project = symbrowser.open_project(tmp_path / "pages", file=tmp_path / "a.symproject")
    pages = project.index(pages=True, kind="words")
    named = project.update(boxed(pages, boxes_of("company")[0]), name="Company")
    project.judge(named, {project.review(named).hit(1).region: True})
    project.judge(
        part := project.ask(symbrowser.Query(text="reg*")), {project.review(part).hit(0).region: True}
    )
    project.teach()
    again = symbrowser.open_project(tmp_path / "a.symproject")
    assert "taught 2 " in again.index().cutouts.matcher.state()
    assert are_at(counted(again.index(), "regiment"), boxes_of("regiment"), 0.5)


def test_a_word_its_part_and_a_phrase_with_it_are_each_counted(tmp_path):
    legend = [Search(text=text) for text in ("orders", "ord*", "under orders")]
    totals = symbrowser.count_legend(indexed(tmp_path, PAGE, kind="words"), legend).totals
    assert totals == {"orders": 3, "ord*": 3, "under orders": 1}


def test_nothing_counts_for_an_example_without_letters(tmp_path):
    stain = np.tile(np.linspace(200, 255, 120).astype(np.uint8), (50, 1))
    review = indexed(tmp_path, PAGE, kind="words").review(Search((Example(stain),)))
    assert "No letter" in review.warning and not review.counted()


def test_a_script_that_it_cannot_read_is_searched_by_shape(tmp_path):
    page, rng, signs = (
        paper(1100, 620),
        np.random.default_rng(0),
        ("diode", "lamp", "earth", "stairs", "motor"),
    )
    words, places = [rng.choice(signs, 3) for _ in range(6)], []
    for number in range(30):
        x, y = 80 + 200 * (number % 5), 70 + 95 * (number // 5)
        places.append(
            enclosing([stamp(page, sign, x + 36 * at, y, 34) for at, sign in enumerate(words[number % 6])])
        )
    pages = indexed(tmp_path, page, kind="words")
    assert "cannot make" in pages.cutouts.matcher.state()
    review = pages.review(boxed(pages, places[0]))
    assert are_at(review.best(5), places[::6], 0.5) and pages.explain(review, 1)
    typed = pages.review(Search(text="λόγος"))
    assert len(typed) and not typed.counted()


def test_the_commands_train_and_teach_on_pages(tmp_path, capsys):
    page = letter(LETTER * 4)
    save_image(tmp_path / "pages" / "1.png", page[0])
    transcribe(tmp_path / "pages" / "1.xml", *page, "lines")
    folder, quick = str(tmp_path / "pages"), ["--set", "rounds=0", "-o", str(tmp_path / "a.symdict")]
    assert main(["train", folder, *quick]) == 0
    assert "reader, learned from 20 lines" in capsys.readouterr().err
    assert main(["teach", folder, *quick]) == 2 and "nothing to learn" in capsys.readouterr().err
    transcribe(tmp_path / "pages" / "1.xml", page[0], page[1][:4], "lines")
    assert main(["teach", folder, "--transcriptions", *quick]) == 0
    assert symbrowser.load_dictionary(tmp_path / "a.symdict").arrays["lessons"] == [1]
