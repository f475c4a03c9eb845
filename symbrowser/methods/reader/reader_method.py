"""The default method for words: a network that reads, adapted to the collection and fused with `dense-word`.

`resources/help/reader.md` says what each stage adds.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import ClassVar

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Image, Ragged
from symbrowser.core.method import Method
from symbrowser.core.parallel import parallel_map, spans
from symbrowser.core.parameters import Stage, parameter, parameters_of
from symbrowser.core.progress import Progress
from symbrowser.matching.diffusion import neighbour_graph
from symbrowser.methods.dense_word.word_method import DenseWord, ShapeParameters
from symbrowser.methods.reader.adaptation import adapt
from symbrowser.methods.reader.frames import FIRST_CLASS
from symbrowser.methods.reader.glyphs import signature
from symbrowser.methods.reader.lexicon import LANGUAGES
from symbrowser.methods.reader.reader_matcher import (
    SEEN,
    Described,
    ReaderMatcher,
    has_shapes,
    similar_readings,
)
from symbrowser.methods.reader.writing import Model, Writing, model_of

_CANDIDATES_A_NEIGHBOUR = 3


@dataclass(frozen=True)
class Reader(ShapeParameters, Method[Described]):
    rounds: int = parameter(
        5,
        "Rounds of adapting",
        "How often the reader learns from its surest readings; 0 leaves it as it is shipped.",
        Stage.TRAIN,
        limits=(0, 20),
    )
    language: str = parameter(
        "auto",
        "Word list",
        "The language whose words help with unclear ones. Any word can be searched for.",
        Stage.TRAIN,
        choices=("auto", "none", *LANGUAGES),
    )

    training_images = 3000
    works_untrained = True
    teachable = True
    reads_lines: ClassVar[bool] = False

    @property
    def by_shape(self) -> DenseWord:
        return DenseWord(**{name: getattr(self, name) for name in parameters_of(DenseWord)})

    def for_lines(self) -> "Reader":
        return _LineReader(**asdict(self))

    def describe(self, image: Image) -> Described:
        return Described(image, Writing.of_line if self.reads_lines else Writing.of_cut_out, self.by_shape)

    def train(
        self,
        sample: Sequence[Described],
        *,
        start: Arrays | None,
        rng: np.random.Generator,
        progress: Progress,
    ) -> Arrays:
        return self.teach(sample, (), start=start, rng=rng, progress=progress)

    def teach(
        self,
        sample: Sequence[Described],
        lessons: Sequence[tuple[Described, str]],
        *,
        start: Arrays | None,
        rng: np.random.Generator,
        progress: Progress,
    ) -> Arrays:
        writings = []
        for writing in parallel_map(lambda it: it.writing, [*sample, *(it for it, _ in lessons)]):
            writings.append(writing)
            progress("Measuring the writing", len(writings), len(sample) + len(lessons))
        taught = list(zip(writings[len(sample) :], (text for _, text in lessons), strict=True))
        shapes = {} if self.reads_lines else self._shapes(sample, start, rng, progress)
        options = {"rounds": self.rounds, "language": self.language, "rng": rng, "progress": progress}
        return {**shapes, **adapt(writings[: len(sample)], taught, Model(start or {}), **options)}  # type: ignore[arg-type]

    def encode(self, features: Sequence[Described], dictionary: Arrays) -> Codes:
        model = model_of(dictionary)
        readings = [model.read(it.writing, cut_out=not self.reads_lines) for it in features]
        codes = {
            "frames": Ragged.of([reading.frames for reading in readings]),
            "glyphs": Ragged.of([reading.glyphs for reading in readings]),
            "glyph frames": Ragged.of([reading.glyph_frames for reading in readings]),
            "letter costs": np.array([reading.frames[:, FIRST_CLASS:].min(axis=0) for reading in readings]),
            "letter signatures": np.array([signature(reading.glyphs) for reading in readings]),
        }
        if has_shapes(dictionary) and not self.reads_lines:
            codes.update(self.by_shape.encode([it.word for it in features], dictionary))
        return codes

    def summarise(self, codes: Codes, dictionary: Arrays, *, progress: Progress) -> Arrays:
        costs, trust = codes["letter costs"], Model(dictionary).trust
        summary: dict[str, Array] = {
            "letter usage": np.sum([(costs[span] <= SEEN).sum(axis=0) for span in spans(len(costs), 4096)], 0)
        }
        if "columns" not in codes:  # lines have no neighbours, and first results should not wait for them
            return summary
        if not trust:
            return summary | dict(self.by_shape.summarise(codes, dictionary, progress=progress))
        if self.neighbours:
            candidates = similar_readings(codes, trust, _CANDIDATES_A_NEIGHBOUR * self.neighbours, progress)
            summary["neighbours"], summary["weights"] = neighbour_graph(
                *candidates, self.neighbours, progress
            )
        return summary

    def matcher(self, codes: Codes, dictionary: Arrays, summary: Arrays) -> ReaderMatcher:
        return ReaderMatcher(self.describe, self.by_shape, codes, Model(dictionary), summary)

    def _shapes(
        self, sample: Sequence[Described], start: Arrays | None, rng: np.random.Generator, progress: Progress
    ) -> Arrays:
        dense, words = self.by_shape, []
        chosen = np.arange(len(sample))
        if len(sample) > dense.training_images:
            chosen = np.sort(rng.permutation(chosen)[: dense.training_images])
        for word in parallel_map(lambda number: sample[number].word, chosen.tolist()):
            words.append(word)
            progress("Describing images", len(words), len(chosen))
        return dense.train(
            words, start=start if start and has_shapes(start) else None, rng=rng, progress=progress
        )


@dataclass(frozen=True)
class _LineReader(Reader):
    training_images = 1200
    pads_small_samples = False
    reads_lines = True
