"""Adapts the reader to a collection: it learns what it is taught, then from its own surest readings.

After Wolf and Fink, "Self-training for handwritten word recognition and retrieval", 2024.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.combined_progress import CombinedProgress
from symbrowser.core.progress import Progress
from symbrowser.features.text_strips import FRAME
from symbrowser.methods.reader.alphabet import folded, spell
from symbrowser.methods.reader.head import NAMES, Head
from symbrowser.methods.reader.lexicon import LANGUAGES, Lexicon
from symbrowser.methods.reader.sample import Sample, words_in
from symbrowser.methods.reader.tuning import ENLARGED, Lesson, Tuner
from symbrowser.methods.reader.writing import Model, Writing, eye_digest

MOST_CLASSES = 400
_LATIN_LETTERS = 26


@dataclass(frozen=True)
class _Rules:
    """The budgets are in frames, about three to a letter, and bound the cost whatever the collection."""

    read_frames: int = 70_000
    frames_a_round: int = 45_000
    taught_frames: int = 240_000
    taught_copies: int = 40
    """Of each taught writing, at most."""
    taught_rounds: int = 10
    rounds_after_teaching: int = 2
    fewest_letters: int = 600
    """With fewer, the reader would only learn its own mistakes by heart."""
    shares: tuple[float, float] = (0.5, 0.85)
    """Of the words, how many are taken as read right in the first round and in the last."""
    rate: float = 3e-4
    taught_rate: float = 1e-3


_RULES = _Rules()


def adapt(
    writings: Sequence[Writing],
    taught: Sequence[tuple[Writing, str]],
    start: Model,
    *,
    rounds: int,
    language: str,
    rng: np.random.Generator,
    progress: Progress,
) -> dict[str, Array]:
    """Return the reader's part of a dictionary. `language` is a code, 'auto' or 'none'."""
    classes = _with_letters_of(start.classes, [text for _, text in taught])
    tuner = Tuner(_widened(start.head, len(classes) - len(start.classes)), rng)
    count = int(np.searchsorted(np.cumsum([it.frame_count for it in writings]), _RULES.read_frames)) + 1
    rounds = min(rounds, _RULES.rounds_after_teaching) if taught else rounds
    stage = "Teaching the reader" if taught else "Adapting the reader"
    whole = CombinedProgress(progress, stage, 1 + _RULES.taught_rounds * bool(taught) + rounds)
    sample = Sample([writings[n] for n in rng.permutation(len(writings))[:count]], classes, whole)
    sample.read(tuner.head)
    whole.advance()
    trust = sample.trust()
    first_trust = min(trust, start.first_trust)
    code = sample.language() if language == "auto" and trust else language
    lessons = [Lesson(writing.strip(ENLARGED), spell(text, classes).letters) for writing, text in taught]
    known = Counter(word for lesson in lessons for word in words_in(lesson.letters, classes))

    def study(chosen: list[Lesson], turn: int, turns: int, rate: float) -> None:
        rates = rate * (1 - turn / turns), rate * (1 - (turn + 1) / turns)
        progress.measure("Loss a letter", tuner.study(chosen, rates, partial(whole.advance, 0)))
        whole.advance()

    if lessons:
        copies = _drawn(lessons, _RULES.taught_frames, _RULES.taught_copies, rng)
        if trust:  # or a few lessons would make it forget what it reads well
            guessed = sample.surest(Lexicon(sample.lexicon(code, known)), trust * _RULES.shares[0])
            copies += _drawn(guessed, _RULES.frames_a_round, 2, rng)
        for turn in range(turns := min(_RULES.taught_rounds, len(copies))):
            study(copies[turn::turns], turn, turns, _RULES.taught_rate)
        sample.read(tuner.head)
        trust = max(trust, sample.trust())
        code = sample.language() if language == "auto" else language
    for turn in range(rounds if trust and sample.letter_count >= _RULES.fewest_letters else 0):
        share = trust * float(np.interp(turn, (0, max(rounds - 1, 1)), _RULES.shares))
        guessed = sample.surest(Lexicon(sample.lexicon(code, known)), share)
        chosen = _drawn(guessed, _RULES.frames_a_round, 2, rng)
        chosen += _drawn(lessons, _RULES.frames_a_round // 3, 2, rng)
        study(chosen, turn, rounds, _RULES.rate)
        sample.read(tuner.head)
    return {
        "eye": np.array([eye_digest()]),
        "alphabet": np.array(list(map(ord, classes)), np.int32),
        "language": np.array(list(map(ord, code if code in LANGUAGES else "")), np.int32),
        "lessons": np.array([start.lessons + len(taught)]),
        "trust": np.array([trust, first_trust]),
        "letter pictures": sample.letter_pictures(),
        **{name: tuner.head.weights[name].astype(np.float16) for name in NAMES},
        **(sample.lexicon(code, known) if trust else Lexicon.arrays_of({}, classes)),
    }


def _with_letters_of(classes: str, texts: Sequence[str]) -> str:
    counts = Counter(c for text in texts for c in folded(text) if c.isalnum() and c not in classes)
    return classes + "".join(sorted(letter for letter, _ in counts.most_common(MOST_CLASSES - len(classes))))


def _widened(head: Head, more: int) -> Head:
    """A new letter starts as the mean of the known ones: some letter, as opposed to none."""
    weights = dict(head.weights)
    for name in NAMES[-2:]:
        mean = weights[name][..., -_LATIN_LETTERS:].mean(axis=-1, keepdims=True)
        weights[name] = np.concatenate([weights[name], np.repeat(mean, more, axis=-1)], axis=-1)
    return Head(weights)


def _drawn(lessons: Sequence[Lesson], frames: int, copies: int, rng: np.random.Generator) -> list[Lesson]:
    """Go through the lessons in a random order, up to so many times, until the frames are spent."""
    order = np.concatenate([rng.permutation(len(lessons)) for _ in range(copies)])
    widths = np.array([lesson.ink.shape[1] for lesson in lessons])[order] / (ENLARGED * FRAME)
    return [lessons[number] for number in order[: np.searchsorted(np.cumsum(widths), frames) + 1]]
