"""Trains the reader's head further, on distorted copies of writings whose text is known or guessed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.kernels import kernel
from symbrowser.core.parallel import parallel_map
from symbrowser.features.text_strips import CORE, FRAME, HEIGHT
from symbrowser.learning.ctc import occupancy
from symbrowser.methods.reader.alphabet import BLANK, LETTER_OUTPUTS
from symbrowser.methods.reader.frames import softmax
from symbrowser.methods.reader.head import Head
from symbrowser.methods.reader.networks import see
from symbrowser.synthesis.warping import warped, with_another_pen

ENLARGED = 1.4
"""Lessons are kept this much larger than a strip, so that bending them does not blur them."""
_SIDE_OUTPUTS = slice(0, LETTER_OUTPUTS.start)


@dataclass(frozen=True)
class _Rules:
    frames_a_part: int = 400
    parts_a_step: int = 2
    """Fixed, so that the result does not depend on the number of threads."""
    force: float = 0.8
    dropout: float = 0.15
    anchoring: float = 0.03
    """How firmly case, accents and the ink's reach are held as they were: lessons do not give them."""


_RULES = _Rules()


@dataclass(frozen=True)
class Lesson:
    ink: Array
    letters: Array


@dataclass(frozen=True)
class _Copy:
    features: Array
    letters: Array
    sides: Array


class Tuner:
    def __init__(self, head: Head, rng: np.random.Generator) -> None:
        self.head, self._original, self._rng = Head(head.weights), head, rng
        self._moments = {name: np.zeros((2, it.size), np.float32) for name, it in head.weights.items()}
        self._steps = 0

    def study(
        self, lessons: Sequence[Lesson], rates: tuple[float, float], report: Callable[[], object]
    ) -> float:
        """Go twice through one new copy of each lesson, as the rate moves. Return the loss a letter."""
        seed, copies = int(self._rng.integers(1 << 31)), []
        for copy in parallel_map(
            lambda n: self._copy(lessons[n], np.random.default_rng([seed, n])), range(len(lessons))
        ):
            copies.append(copy)
            report()
        order = np.concatenate([self._rng.permutation(len(copies)) for _ in range(2)])
        ends = np.cumsum([len(copies[number].features) for number in order])
        parts = np.split(order, np.flatnonzero(np.diff(ends // _RULES.frames_a_part)) + 1)
        starts, loss = range(0, len(parts), _RULES.parts_a_step), 0.0

        def marked(part: int) -> tuple[dict[str, Array], float]:
            return self._marked([copies[n] for n in parts[part]], np.random.default_rng([seed, part, 1]))

        for start, rate in zip(starts, np.linspace(*rates, len(starts)), strict=True):
            results = list(parallel_map(marked, range(start, min(start + _RULES.parts_a_step, len(parts)))))
            self._steps += 1
            rate *= min(self._steps / 20, 1) * np.sqrt(1 - 0.99**self._steps) / (1 - 0.9**self._steps)
            for name, weights in self.head.weights.items():
                gradient = sum((gradients[name] for gradients, _ in results[1:]), results[0][0][name])
                _adam(weights.ravel(), gradient.ravel(), self._moments[name], np.float32(rate))
            loss += sum(part_loss for _, part_loss in results)
            report()
        return loss / (2 * sum(len(lesson.letters) for lesson in lessons))

    def _copy(self, lesson: Lesson, rng: np.random.Generator) -> _Copy:
        strip = warped(
            with_another_pen(lesson.ink, rng), CORE * ENLARGED, 1 / ENLARGED, HEIGHT, rng, _RULES.force
        )
        features = see(np.pad(strip, ((0, 0), (0, FRAME + -strip.shape[1] % FRAME))))
        return _Copy(features, lesson.letters, self._original.forward([features]).outputs[:, _SIDE_OUTPUTS])

    def _marked(self, copies: Sequence[_Copy], rng: np.random.Generator) -> tuple[dict[str, Array], float]:
        kept = (
            rng.random((len(copies), copies[0].features.shape[1]), np.float32) > _RULES.dropout
        ) / np.float32(1 - _RULES.dropout)
        done = self.head.forward([copy.features * mask for copy, mask in zip(copies, kept, strict=True)])
        chances, errors, loss = softmax(done.outputs[:, LETTER_OUTPUTS]), np.zeros_like(done.outputs), 0.0
        for span, copy in zip(done.spans, copies, strict=True):
            shares, likelihood = occupancy(chances[span], copy.letters)
            if np.isfinite(likelihood):
                wrong = chances[span] - shares @ np.eye(chances.shape[1], dtype=np.float32)[copy.letters]
                wrong[:, BLANK] -= 1 - shares.sum(axis=1)
                errors[span, LETTER_OUTPUTS], loss = wrong, loss - likelihood
            errors[span, _SIDE_OUTPUTS] = _RULES.anchoring * (
                done.outputs[span, _SIDE_OUTPUTS] - copy.sides
            ).clip(-1, 1)
        errors[np.abs(errors) < 1e-7] = 0  # the products of tinier numbers are slow
        return self.head.gradients(done, errors), loss


@kernel
def _adam(weights: Array, gradient: Array, moments: Array, rate: float) -> None:
    for i in range(len(weights)):
        moments[0, i] += np.float32(0.1) * (gradient[i] + np.float32(1e-12) - moments[0, i])
        moments[1, i] += np.float32(0.01) * (gradient[i] * gradient[i] + np.float32(1e-12) - moments[1, i])
        weights[i] -= rate * moments[0, i] / (np.sqrt(moments[1, i]) + np.float32(1e-4))
