"""Word search on whole pages with the reader: inside their lines, and in any text that comes with them."""

import copy
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from cachetools import LRUCache

from symbrowser.collection.model import Collection
from symbrowser.collection.page_text import read_page_text
from symbrowser.core.arrays import Array, Image
from symbrowser.core.errors import SymbrowserError
from symbrowser.core.exhibits import Exhibit, Picture
from symbrowser.core.geometry import Box
from symbrowser.core.patterns import terms_of
from symbrowser.core.progress import Progress
from symbrowser.indexing.build import Recipe, index_images
from symbrowser.indexing.manifest import read_manifest
from symbrowser.indexing.page_store import PageStore
from symbrowser.methods.reader import letter_exhibits
from symbrowser.search.candidates import Candidates, holders
from symbrowser.search.cutouts import CutoutSearcher
from symbrowser.search.feedback import blended
from symbrowser.search.model import Query, Search
from symbrowser.search.pages import Context, PageSearcher
from symbrowser.search.words.given_text import DOUBTFUL, GivenText, with_given
from symbrowser.search.words.line_examples import Sought, find_example, likeness, read_example
from symbrowser.search.words.line_index import LineIndex
from symbrowser.search.words.page_lines import PageLines
from symbrowser.search.words.second_opinion import with_readings
from symbrowser.search.words.word_searcher import WordSearcher
from symbrowser.synthesis.text import in_print

_LEAST_TRUST = 0.5
"""Below this, whole words are compared by their shape."""
_SAME_PLACE = 0.6
_REMEMBERED_EXAMPLES = 64


class LineSearcher(PageSearcher):
    """A candidate's detail `given` says whether the pages' own text has it."""

    def __init__(
        self,
        collection: Collection,
        store: PageStore,
        recipe: Recipe,
        by_shape: Callable[[], WordSearcher],
        progress: Progress,
        retrain: bool,
    ) -> None:
        lines = PageLines(collection, store)
        if not lines.collection.items:
            raise SymbrowserError(
                f"No writing was found in {collection.path}. Search it for symbols instead."
            )
        manifest = read_manifest(lines.collection, progress)
        index = index_images(lines.collection, manifest, recipe, progress, retrain=retrain)
        self.index = LineIndex(lines, CutoutSearcher(lines.collection, manifest, index))
        super().__init__(collection, store, "words", index.dictionary.method)
        by_name = store.manifest.position_by_name
        texts = read_page_text(collection, progress)
        self.text = GivenText({by_name[name]: own for name, own in texts.items() if name in by_name})
        self._examples: LRUCache[object, Sought] = LRUCache(_REMEMBERED_EXAMPLES)
        self._lock = threading.Lock()
        self._by_shape = by_shape() if self.index.model.first_trust < _LEAST_TRUST else None

    @property
    def cutouts(self) -> CutoutSearcher:
        return self.index.index

    def without_given_text(self) -> Self:
        blind = copy.copy(self)
        blind.text = GivenText({})
        return blind

    def reads(self, query: Query) -> bool:
        """Letters that the reader lacks are left to renderings, if there are words to compare those with."""
        return not query.examples and (not self._by_shape or self.index.matcher.reads(terms_of(query.text)))

    def pictures(self, query: Query) -> list[Image]:
        return list(query.examples) or [in_print(query.text)]

    def context(self, position: int, box: Box) -> Context:
        under, given = self.index.lines.under(position, box), self.text.line_at(position, box)
        along = self.index.lines.line(under[0]).along if under else (1, 0)
        turns = round(float(np.arctan2(along[1], along[0])) / (np.pi / 2)) % 4
        if given:
            return Context(given[1].box, given[0] + 1, given[1].text, is_given=True, turns=turns)
        if under is None:
            return super().context(position, box)
        line, readable = under[0], not self._by_shape or self.index.model.is_taught
        number = int(self.index.lines.on_page[line])
        return Context(
            self.index.lines.whole_box(line),
            number,
            self.index.text_of(line) if readable else "",
            turns=turns,
        )

    def transcribed(self, position: int) -> dict[Box | None, str]:
        return {line.box: line.text for line in self.text.lines.get(position, ()) if line.is_transcribed}

    def lesson_pictures(self, position: int, boxes: Sequence[Box | None]) -> list[Image]:
        return self.index.lines.pictures_in(position, list(filter(None, boxes)))

    def warm_up(self, progress: Progress) -> None:
        self.index.find_terms(terms_of("e*"))

    def _shapes_for(self, query: Query) -> WordSearcher | None:
        return None if self.reads(query) else self._by_shape

    def _find(self, query: Query, progress: Progress) -> Iterator[Candidates]:
        progress("Searching pages", 0, 1)
        terms = terms_of(query.text) if query.text else []
        given = self.text.find(terms)
        read = [find_example(self.index, it) for it in self._sought(query)]
        if (shapes := self._shapes_for(query)) is None:
            found = _merged(read + ([self.index.find_terms(terms)] if terms else []))
        else:
            try:
                found = shapes.find_all(query, progress)
            except SymbrowserError:  # no font has the text, or it is a part of a word
                if not given:
                    raise
                nothing = np.zeros(0, int)
                found = Candidates.of(nothing, np.zeros((0, 4), int), np.zeros(0), word=nothing)
            if read:
                found = with_readings(found, _merged(read), query.examples[0])
            else:  # a likeness to renderings is no probability, so none counts without a look
                found = replace(found, scores=DOUBTFUL * found.scores.clip(max=1))
        found = with_given(found, given)
        yield found if read else self.text.doubting(found)

    def _sought(self, query: Query) -> Iterator[Sought]:
        for example in Search.of(query).examples:
            image, source = example.image, example.source
            places = (
                [(at, source.box) for at in self.manifest.positions_of(source.page_id)]
                if source and source.box
                else []
            )
            unchanged = (it for it in places if np.array_equal(self.store.crop(*it), image))
            place = next(unchanged, None)
            with self._lock:
                if (example.digest, place) not in self._examples:
                    self._examples[example.digest, place] = read_example(self.index, self.store, image, place)
                sought = self._examples[example.digest, place]
            yield sought

    def _likeness(self, query: Query, found: Candidates, row: int) -> Array:
        if shapes := self._shapes_for(query):
            known = found.details["word"] >= 0
            return known * shapes._likeness(query, found, row) if known[row] else np.zeros(len(found))
        return likeness(self.index, found, row)

    def _inspect(self, image: Image) -> list[Exhibit]:
        if self._by_shape:
            return self._by_shape.inspect(image)
        example = read_example(self.index, self.store, image, None)
        return [letter_exhibits.reading_exhibit(example.picture, example.reading, self.index.model.classes)]

    def _explain(self, query: Query, found: Candidates, row: int) -> list[Exhibit]:
        shapes, exhibits = self._shapes_for(query), list[Exhibit]()
        if found.details["given"][row]:
            position, box = int(found.positions[row]), Box(*found.boxes[row].tolist())
            line = self.context(position, box)
            caption = f"The text that comes with the page says “{line.text}”."
            exhibits.append(Picture(title="Text", caption=caption, image=self.store.crop(position, line.box)))
        if found.details["word" if shapes else "line"][row] < 0:
            return exhibits
        if shapes:
            return exhibits or shapes._explain(query, found, row)
        hit = self.index.shown_hit(found, row)
        if not query.examples:
            return exhibits + self.index.matcher.typed_exhibits(terms_of(query.text), *hit)
        example = next(self._sought(query))
        return exhibits + letter_exhibits.glyph_exhibits(
            (example.picture, example.reading), hit, self.index.model.classes
        )

    def _gives_probabilities(self, query: Query) -> bool:
        return not (query.examples and self._by_shape)

    def _warning(self, query: Query) -> str | None:
        if query.examples and not self._by_shape and not any(it.has_letters for it in self._sought(query)):
            return "No letter can be read in this example, so no hit counts by itself. Box some writing."
        if self.reads(query) and not self.text.lines and not self.index.matcher.reads(terms_of(query.text)):
            return "The reader does not know all of these letters. Box an example, or teach it the alphabet."
        return None


def _merged(parts: list[Candidates]) -> Candidates:
    """Give each place the blend of its scores for the several examples."""
    found = Candidates.join(parts)
    holder = holders(found.positions, found.boxes, np.argsort(-found.scores, kind="stable"), _SAME_PLACE)
    each = np.zeros((len(parts), len(found)))
    np.maximum.at(each, (np.repeat(np.arange(len(parts)), list(map(len, parts))), holder), found.scores)
    return replace(found, scores=blended(list(each))).take(np.flatnonzero(holder == np.arange(len(found))))
