"""The default method for words: dense patches, a projection that ignores the hand, alignment and diffusion.

`resources/help/dense-word.md` says what each stage adds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Image
from symbrowser.core.exhibits import Atoms, Exhibit, Place
from symbrowser.core.method import Matcher, Method, Pose
from symbrowser.core.parameters import Stage, parameter
from symbrowser.core.progress import Progress
from symbrowser.features.word_normalisation import Word, normalise_word
from symbrowser.features.word_patches import STRIDE
from symbrowser.methods.dense_word_codes import WordCoder, codes_of
from symbrowser.methods.dense_word_ranking import column_costs, direct_scores
from symbrowser.methods.dense_word_training import learn_words
from symbrowser.methods.word_alignment import AligningMatcher, Track, normalised_picture


@dataclass(frozen=True)
class DenseWord(Method[Word]):
    shortlist: int = parameter(
        300,
        "Shortlist",
        "How many candidates are aligned with each query; 0 ranks by the signatures alone.",
        Stage.SEARCH,
        limits=(0, 100_000),
    )

    training_images = 1200

    def describe(self, image: Image) -> Word:
        return normalise_word(image)

    def train(
        self, sample: Sequence[Word], *, start: Arrays | None, rng: np.random.Generator, progress: Progress
    ) -> Arrays:
        return learn_words(sample, start, rng, progress)

    def encode(self, features: Sequence[Word], dictionary: Arrays) -> Codes:
        return codes_of([WordCoder(dictionary).columns(word.ink) for word in features])

    def matcher(self, codes: Codes, dictionary: Arrays, summary: Arrays) -> Matcher[Word]:
        return _WordMatcher(self, codes, WordCoder(dictionary), summary)


class _WordMatcher(AligningMatcher[Word]):
    noun = "column"

    def __init__(self, method: DenseWord, codes: Codes, coder: WordCoder, summary: Arrays) -> None:
        super().__init__(codes["columns"])
        self._method, self._codes, self._coder, self._summary = method, codes, coder, summary

    def costs(self, elements: Array, query: Array) -> Array:
        return column_costs(elements, query)

    def scores(self, query: Word, pose: Pose) -> Array:
        return direct_scores([self._coder.columns(query.ink)], self._codes, self._method.shortlist)

    def vectors(self, items: Array) -> Array:
        return self._codes["signatures"][items]

    def track(self, image: Image) -> Track:
        word = normalise_word(image)
        columns = self._coder.columns(word.ink)
        return Track(word, columns, STRIDE * np.arange(len(columns)) + 0.5)

    def inspect(self, image: Image) -> list[Exhibit]:
        return [normalised_picture(normalise_word(image))]
