"""Words by their shape: dense patches, a projection that ignores the hand, alignment and diffusion.

`resources/help/dense-word.md` says what each stage adds.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Image, best_first
from symbrowser.core.exhibits import Atoms, AtomUse, Exhibit, States
from symbrowser.core.geometry import Box
from symbrowser.core.method import Matcher, Method, Pose
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.parameters import Stage, parameter
from symbrowser.core.progress import Progress
from symbrowser.features.word_normalisation import HEIGHT, Word, normalise_word
from symbrowser.features.word_patches import STRIDE, column_centres, patch_frames, word_patches
from symbrowser.matching.diffusion import diffused_scores, neighbour_graph
from symbrowser.methods.dense_word.lessons import PATCH_PICTURE, learn_atoms, learn_projection
from symbrowser.methods.dense_word.ranking import column_costs, direct_scores, similar_words
from symbrowser.methods.dense_word.word_codes import WordCoder
from symbrowser.methods.word_alignment import AligningMatcher, Track, window_exhibits

_OTHER_SIZES = (0.75, 1.33)
_CANDIDATES_A_NEIGHBOUR = 3
_CLEAR_RESPONSE = 110
"""Out of 255: a word counts as using an atom that it resembles this much somewhere."""


@dataclass(frozen=True)
class ShapeParameters:
    """Those of `DenseWord`, which the reader has too, since it contains one."""

    even_spacing: bool = parameter(
        True, "Even spacing", "Part cramped strokes and close wide gaps.", Stage.DESCRIBE
    )
    atoms: int = parameter(
        384, "Dictionary size", "The number of stroke shapes.", Stage.TRAIN, limits=(16, 1024)
    )
    lessons: str = parameter(
        "neighbours",
        "Learn from",
        "What shows how writings of a word differ: distorted copies, or also each word's nearest neighbours.",
        Stage.TRAIN,
        choices=("none", "copies", "neighbours"),
    )
    neighbours: int = parameter(
        10,
        "Neighbours",
        "How many similar words each one may pass its score on to; 0 turns diffusion off.",
        Stage.INDEX,
        limits=(0, 50),
    )
    shortlist: int = parameter(
        400,
        "Shortlist",
        "How many candidates are aligned, or 1% of the items if that is more; 0 ranks by signatures alone.",
        Stage.SEARCH,
        limits=(0, 100_000),
    )
    sizes: bool = parameter(True, "Other sizes", "Also try the query smaller and larger.", Stage.SEARCH)


@dataclass(frozen=True)
class DenseWord(ShapeParameters, Method[Word]):
    training_images = 1200

    def describe(self, image: Image) -> Word:
        return normalise_word(image, even_spacing=self.even_spacing)

    def train(
        self, sample: Sequence[Word], *, start: Arrays | None, rng: np.random.Generator, progress: Progress
    ) -> Arrays:
        """Given `start`, its atoms stay, and the projection is fitted to the old and new words together."""
        inks = [sample[word].ink for word in rng.permutation(len(sample))]
        known = start or learn_atoms(inks, self.atoms, rng, progress)
        return learn_projection(inks, known, self.lessons, rng, progress)

    def encode(self, features: Sequence[Word], dictionary: Arrays) -> Codes:
        return WordCoder(dictionary).encode([word.ink for word in features])

    def summarise(self, codes: Codes, dictionary: Arrays, *, progress: Progress) -> Arrays:
        peaks = codes["peaks"]
        usage = np.sum([(peaks[span] > _CLEAR_RESPONSE).sum(axis=0) for span in spans(len(peaks), 4096)], 0)
        if not self.neighbours:
            return {"usage": usage}
        candidates = similar_words(codes, _CANDIDATES_A_NEIGHBOUR * self.neighbours, progress)
        neighbours, weights = neighbour_graph(*candidates, self.neighbours, progress)
        return {"usage": usage, "neighbours": neighbours, "weights": weights}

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
        others = [_resized(query.ink, size) for size in _OTHER_SIZES if self._method.sizes]
        return self._ranked([self._coder.columns(ink) for ink in (query.ink, *others)])

    def typed_scores(self, renderings: Sequence[Word]) -> Array:
        return self._ranked(list(parallel_map(self._coder.columns, [word.ink for word in renderings])))

    def vectors(self, items: Array) -> Array:
        return self._codes["signatures"][items]

    def track(self, image: Image) -> Track:
        word = self._method.describe(image)
        columns = self._coder.columns(word.ink)
        return Track(word, columns, column_centres(len(columns)))

    def inspect(self, image: Image) -> list[Exhibit]:
        word = self._method.describe(image)
        upper, lower = np.hsplit(self._coder.pooled(word.ink) ** 2, 2)
        columns = States(
            title="Columns",
            caption="The word cut into narrow columns, with the share of each stroke shape (atom) in each.",
            image=word.image,
            boundaries=(column_centres(len(upper) + 1) - STRIDE / 2).clip(-0.5, word.ink.shape[1] - 0.5),
            weights=upper + lower,
            x_label="Column",
            y_label="Atoms in use",
        )
        caption = "Each cell counts the directions of the ink's edges. Any three rows of cells make a patch."
        return [*window_exhibits(word, patch_frames(word.ink), caption), columns]

    def atoms(self) -> Atoms:
        return Atoms(
            noun="atom",
            caption="The stroke shapes that all words are made of, each as the mean of its nearest patches.",
            pictures=self._coder.dictionary["pictures"],
            polar=False,
            usage=self._summary["usage"],
        )

    def places(self, atom: int, load: Callable[[int], Image], count: int) -> list[AtomUse]:
        def place(item: int) -> AtomUse:
            image = load(item)
            word = self._method.describe(image)
            patches = word_patches(word.ink)
            strongest = (self._coder.responses(patches)[:, atom] * patches.strengths).argmax()
            x, y = patches.centres[strongest] - (PATCH_PICTURE - 1) / 2
            return AtomUse(item, word.source_box(Box(int(x), int(y), PATCH_PICTURE, PATCH_PICTURE), image))

        peaks = self._codes["peaks"][:, atom].astype(int)
        return [place(int(item)) for item in best_first(peaks, count) if peaks[item]]

    def _ranked(self, versions: list[Array]) -> Array:
        shortlist = self._method.shortlist and max(self._method.shortlist, len(self.sequences) // 100)
        scores = direct_scores(versions, self._codes, shortlist)
        if not self._method.neighbours:
            return scores
        return diffused_scores(scores, self._summary["neighbours"], self._summary["weights"])


def _resized(ink: Array, size: float) -> Array:
    """The word as if its core zone had been misjudged. Even spacing makes up for half of that in width."""
    across = size**0.5
    change = np.array([[across, 0, 0], [0, size, (1 - size) * (HEIGHT - 1) / 2]])
    return cv2.warpAffine(ink, change, (round(ink.shape[1] * across), HEIGHT))
