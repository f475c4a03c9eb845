import cv2
import numpy as np
import pytest

from symbrowser.search.model import Search
from symbrowser.search.words.proposals import propose_words
from tests.search.sheets import LETTER, are_at, boxed, indexed, iou, letter, paper


@pytest.mark.parametrize("zoom", [1, 2])
def test_every_word_is_proposed_on_ruled_paper_at_any_resolution(zoom):
    page, words = letter(LETTER)
    page[:, :12] = 0
    cv2.line(page, (0, 25), (page.shape[1], 25), 60, 2)
    proposals = propose_words(cv2.resize(page, None, fx=zoom, fy=zoom))
    boxes = [proposal.box._make(side // zoom for side in proposal.box) for proposal in proposals]
    assert all(max(iou(box, true) for box in boxes) > 0.5 for _, true in words)
    assert len(proposals) < 3 * len(words)


def test_a_page_with_no_writing_has_no_proposals():
    page = paper()
    page[200:203] = 0
    assert propose_words(page) == propose_words(np.array([[0, 255]], np.uint8)) == []


@pytest.mark.parametrize("method", ["reader", "dense-word"])
def test_a_boxed_or_typed_word_is_found_on_every_page_with_no_segmentation(tmp_path, method):
    pages = [letter(LETTER, seed) for seed in (0, 1)]
    index = indexed(tmp_path, *(page for page, _ in pages), kind="words", method=method)
    wanted = [[box for text, box in words if text == "orders"] for _, words in pages]
    for search in (boxed(index, wanted[0][0]), Search(text="orders")):
        review = index.review(search)
        for position, boxes in enumerate(wanted):
            assert are_at([hit for hit in review.best(6) if hit.position == position], boxes, 0.5)
        assert 3 <= len(review.counted()) <= 8
        assert index.explain(review, 1)
