"""Ranks cut-outs by their readings and, as far as those are not to be trusted, by `dense-word`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Image, Ragged, best_first
from symbrowser.core.exhibits import Atoms, AtomUse, Exhibit
from symbrowser.core.geometry import Box
from symbrowser.core.method import Matcher, Pose
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.patterns import Term
from symbrowser.core.progress import Progress
from symbrowser.features.word_normalisation import Word
from symbrowser.matching.diffusion import diffused_scores
from symbrowser.matching.neighbours import nearest_first, nearest_neighbours
from symbrowser.methods.dense_word.ranking import aligned_similarities
from symbrowser.methods.dense_word.word_codes import WordCoder
from symbrowser.methods.dense_word.word_codes import signature as word_signature
from symbrowser.methods.dense_word.word_method import DenseWord
from symbrowser.methods.reader import letter_exhibits
from symbrowser.methods.reader.alphabet import FIRST_LETTER
from symbrowser.methods.reader.frames import FIRST_CLASS
from symbrowser.methods.reader.glyphs import signature, whole_costs
from symbrowser.methods.reader.lexicon import LANGUAGES
from symbrowser.methods.reader.typed import can_spell, find_term, probabilities
from symbrowser.methods.reader.writing import Model, Reading, Writing


@dataclass(frozen=True)
class _Fusion:
    shape_weight: float = 6.0
    """Nats, for a word whose shape is quite unlike, under full trust in the reader."""
    shape_power: float = 2.5
    """Only a close likeness of shape tells. A middling one says that the hand is the same, not the word."""
    scale: float = 8.0
    """The nats by which a score falls to 1/e."""


_FUSION = _Fusion()


@dataclass(frozen=True)
class Described:
    """Each part is worked out when it is first wanted, since a dictionary may need only one of them."""

    image: Image
    measure: Callable[[Image], Writing]
    by_shape: DenseWord

    @cached_property
    def writing(self) -> Writing:
        return self.measure(self.image)

    @cached_property
    def word(self) -> Word:
        return self.by_shape.describe(self.image)


def has_shapes(dictionary: Arrays) -> bool:
    return "atoms" in dictionary


def similarities(codes: Codes, trust: float, glyphs: Array, columns: Array | None, items: Array) -> Array:
    """Return the items' likeness to a query, from 0 to 1."""
    costs = whole_costs(glyphs, codes["glyphs"].take(items), look=0 if columns is not None else None)
    if columns is None:
        return np.exp(-np.maximum(costs, 0) / _FUSION.scale)
    cosines = codes["signatures"][items] @ word_signature(columns)
    shapes = aligned_similarities(columns, codes["columns"].take(items), cosines)
    both = np.exp(
        -(np.maximum(costs, 0) + _FUSION.shape_weight * (1 - shapes**_FUSION.shape_power)) / _FUSION.scale
    )
    return trust * both + (1 - trust) * shapes


def similar_readings(codes: Codes, trust: float, count: int, progress: Progress) -> tuple[Array, Array]:
    """Return each item's `count` nearest and their similarities, the best first."""
    candidates, scores = nearest_neighbours(codes["letter signatures"], count, progress)

    def weigh(span: slice) -> int:
        for item in range(span.start, span.stop):
            columns = codes["columns"][item] if "columns" in codes else None
            scores[item] = similarities(codes, trust, codes["glyphs"][item], columns, candidates[item])
        return span.stop

    for done in parallel_map(weigh, spans(len(candidates) if candidates.size else 0, 32)):
        progress("Aligning neighbours", done, len(candidates))
    return nearest_first(candidates, scores, candidates.shape[1])


class ReaderMatcher(Matcher[Described]):
    def __init__(
        self,
        describe: Callable[[Image], Described],
        by_shape: DenseWord,
        codes: Codes,
        model: Model,
        summary: Arrays,
    ) -> None:
        self.codes, self.model = codes, model
        self._describe, self._summary, self._shortlist = describe, summary, max(by_shape.shortlist, 1)
        self._shapes = by_shape.matcher(codes, model.dictionary, summary) if "columns" in codes else None
        self._by_shape_alone = self._shapes if not model.trust else None

    def scores(self, query: Described, pose: Pose) -> Array:
        if self._by_shape_alone:
            return self._by_shape_alone.scores(query.word, pose)
        glyphs, trust = self.model.read(query.writing, cut_out=True).glyphs, self.model.trust
        columns = WordCoder(self.model.dictionary).columns(query.word.ink) if self._shapes else None
        scores = (1 + self.codes["letter signatures"] @ signature(glyphs)) / 2
        if columns is not None:
            scores += (1.3 - trust) * (1 + self.codes["signatures"] @ word_signature(columns)) / 2
        items = best_first(scores, max(self._shortlist, len(scores) // 100))
        near = similarities(self.codes, trust, glyphs, columns, items)
        scores *= 0.99 * near.min() / scores.max()
        scores[items] = near
        if "neighbours" not in self._summary:
            return scores
        return diffused_scores(scores, self._summary["neighbours"], self._summary["weights"])

    def reads(self, terms: Sequence[Term]) -> bool:
        return all(can_spell(term, self.model.classes) for term in terms)

    def text_scores(self, terms: Sequence[Term]) -> Array:
        lines: Ragged = self.codes["frames"]
        scores = np.zeros(len(lines))
        for term in terms:
            found = find_term(term, lines, self.model.classes, self.model.lexicon)
            np.maximum.at(
                scores, np.searchsorted(lines.offsets, found.last, "right") - 1, probabilities(found.scores)
            )
        return scores

    def typed_scores(self, renderings: Sequence[Described]) -> Array:
        if self._shapes:
            return self._shapes.typed_scores(list(parallel_map(lambda it: it.word, renderings)))
        return super().typed_scores(renderings)

    def vectors(self, items: Array) -> Array:
        return self.codes["signatures" if self._by_shape_alone else "letter signatures"][items]

    def inspect(self, image: Image) -> list[Exhibit]:
        read = [letter_exhibits.reading_exhibit(*self.shown(image), self.model.classes)]
        shapes = self._shapes.inspect(image) if self._shapes else []
        return [*shapes, *read] if self._by_shape_alone else [*read, *shapes]

    def compare(self, query: Image, hit: Image, pose: Pose) -> list[Exhibit]:
        shapes = self._shapes.compare(query, hit, pose) if self._shapes else []
        if self._by_shape_alone:
            return shapes
        return [
            *letter_exhibits.glyph_exhibits(self.shown(query), self.shown(hit), self.model.classes)[:2],
            *shapes[:2],
        ]

    def compare_text(self, terms: Sequence[Term], hit: Image) -> list[Exhibit]:
        return self.typed_exhibits(terms, *self.shown(hit))

    def typed_exhibits(self, terms: Sequence[Term], picture: Image, reading: Reading) -> list[Exhibit]:
        classes = self.model.classes
        each = [letter_exhibits.typed_exhibit(term, picture, reading, classes) for term in terms]
        best = max(each, key=lambda exhibit: np.mean([letter.chance for letter in exhibit.found]))
        return [best, letter_exhibits.reading_exhibit(picture, reading, classes)]

    def shown(self, image: Image) -> tuple[Image, Reading]:
        writing = self._describe(image).writing
        reading = self.model.read(writing, cut_out=True)
        return letter_exhibits.picture_of(writing, reading), reading

    def state(self) -> str:
        model = self.model
        if not model.dictionary:
            return "The reader is as it was shipped, and has yet to adapt to this writing."
        taught = (
            f"It was taught {model.lessons:,} words or lines." if model.lessons else "It has seen no labels."
        )
        if not (model.trust or model.is_taught):
            return (
                f"The reader cannot make this writing out, so examples are compared by their shape. {taught}"
            )
        words = f"{LANGUAGES[model.language]} words" if model.language else "no word list"
        return f"The reader is trusted {model.trust:.0%}, and leans on {words}. {taught}"

    def atoms(self) -> Atoms | None:
        if self._by_shape_alone:
            return self._by_shape_alone.atoms()
        if "letter pictures" not in self.model.dictionary:
            return None
        return Atoms(
            noun="letter",
            caption="The letters that the reader knows, each as it is written where it was read most surely.",
            pictures=self.model.dictionary["letter pictures"][FIRST_LETTER:],
            polar=False,
            usage=self._summary["letter usage"][FIRST_LETTER:],
            names=self.model.classes[FIRST_LETTER:],
        )

    def places(self, atom: int, load: Callable[[int], Image], count: int) -> list[AtomUse]:
        if self._by_shape_alone:
            return self._by_shape_alone.places(atom, load, count)

        def place(item: int) -> AtomUse:
            image, costs = load(item), self.codes["frames"][item][:, FIRST_CLASS + FIRST_LETTER + atom]
            start, stop = self._describe(image).writing.columns
            step = (stop - start) / len(costs)
            left, right = np.clip(start + (costs.argmin() + np.array([-1, 2])) * step, 0, image.shape[1])
            return AtomUse(item, Box(int(left), 0, max(int(right - left), 1), len(image)))

        costs = self.codes["letter costs"][:, FIRST_LETTER + atom].astype(int)
        return [place(int(item)) for item in best_first(-costs, count) if costs[item] <= SEEN]


SEEN = 7
"""A letter that costs no more than this, and so is likelier than not, counts as being there."""
