"""What the reader is taught at each step, and how its answers are marked."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from networks import Reader
from rapidfuzz.distance import Levenshtein
from real_writing import RealWriting, Written
from splicing import Splicer
from strip_lessons import Lesson, StripLessons
from texts import Texts
from torch import Tensor
from torch.nn import functional

from symbrowser.core.arrays import Array
from symbrowser.features.text_strips import FRAME, HEIGHT, strip_of
from symbrowser.learning.ctc import best_path, occupancy
from symbrowser.methods.reader import alphabet
from symbrowser.methods.reader.alphabet import ACCENT_OUTPUTS, LETTER_OUTPUTS, spell

_FRAMES = 3072
"""In one step: about 850 letters."""
_SPLICING_FROM = 5000
"""The step by which the reader places letters well enough to cut real writing up."""
_GAP = 4
"""Frames between strips: the head's longest reach in one layer."""


class ReaderCourse:
    def __init__(self, network: Reader, real: RealWriting, lessons: StripLessons, texts: Texts) -> None:
        self._network, self._real, self._lessons, self._texts = network, real, lessons, texts

    def loss_at(self, step: int, rng: np.random.Generator) -> Tensor:
        shares = {self._lessons.real: 0.45, self._lessons.generated: 0.55}
        if step >= _SPLICING_FROM:
            shares = {self._lessons.real: 0.37, self._spliced: 0.21, self._lessons.generated: 0.42}
        lessons, used, limit = [], 0, 0.0
        for make, share in shares.items():
            limit += share * _FRAMES
            while used < limit - 24:
                lesson = make(rng)
                if used + (frames := lesson.strip.shape[1] // FRAME + _GAP) > _FRAMES:
                    break
                lessons.append(lesson)
                used += frames
        return _loss(*self._read([lesson.strip for lesson in lessons], _FRAMES), lessons)

    def report(self) -> str:
        """Return the share of wrong letters in the writing that is held out, ignoring case and accents."""
        wrong, total = defaultdict(int), defaultdict(int)
        for written in self._real.held_out[::2]:
            truth = spell(written.text).letters.tolist()
            wrong[written.source] += Levenshtein.distance(best_path(self.letters(written))[0].tolist(), truth)
            total[written.source] += len(truth)
        return ", ".join(f"{source} {wrong[source] / total[source]:.1%}" for source in total)

    @torch.no_grad()
    def letters(self, written: Written) -> Array:
        strip = strip_of(written.ink, written.zone)
        # Few widths, since PyTorch prepares its kernels anew for each.
        outputs, (span,) = self._read([strip], -(-strip.shape[1] // (32 * FRAME)) * 32)
        return outputs[span, LETTER_OUTPUTS].softmax(1).numpy()

    @cached_property
    def _splicer(self) -> Splicer:
        self._network.eval()
        splicer = Splicer(self._real, self.letters)
        self._network.train()
        return splicer

    def _spliced(self, rng: np.random.Generator) -> Lesson:
        text = self._texts.line(int(rng.integers(1, 7)), rng)
        return self._lessons.of_written(self._splicer.write(text, rng), rng)

    def _read(self, strips: Sequence[Array], frames: int) -> tuple[Tensor, list[slice]]:
        row, within = np.zeros((1, 1, HEIGHT, frames * FRAME), np.float32), torch.zeros(frames)
        spans, start = [], 0
        for strip in strips:
            span = slice(start, start + strip.shape[1] // FRAME)
            row[0, 0, :, span.start * FRAME : span.stop * FRAME], within[span] = strip, 1
            spans.append(span)
            start = span.stop + _GAP
        with torch.autocast("cpu"):
            return self._network(torch.from_numpy(row), within), spans


def _loss(outputs: Tensor, spans: list[slice], lessons: list[Lesson]) -> Tensor:
    """CTC's gradient is a cross-entropy's with the letters' occupancy, which serves case and accents too."""
    logs = outputs[:, LETTER_OUTPUTS].log_softmax(1)
    probabilities = logs.detach().exp().numpy()
    targets, weights = np.zeros((2, *outputs.shape), np.float32)
    for span, lesson in zip(spans, lessons, strict=True):
        target, weight = targets[span], weights[span]
        target[:, alphabet.UPSIDE_DOWN], weight[:, alphabet.UPSIDE_DOWN] = (
            lesson.upside_down,
            0.05 * bool(lesson.text),
        )
        if lesson.reach is not None:
            target[:, alphabet.INKED : alphabet.BOTTOM + 1] = lesson.reach
            weight[:, alphabet.INKED] = 0.15
            weight[:, alphabet.TOP : alphabet.BOTTOM + 1] = 0.15 * lesson.reach[:, :1]
        spelling = spell(lesson.text)
        shares, likelihood = occupancy(probabilities[span], spelling.letters)
        if lesson.upside_down or not np.isfinite(likelihood):
            continue
        emitting = shares.sum(axis=1)
        target[:, LETTER_OUTPUTS] = shares @ np.eye(len(alphabet.LATIN), dtype=np.float32)[spelling.letters]
        target[:, LETTER_OUTPUTS.start] = 1 - emitting
        target[:, ACCENT_OUTPUTS] = (
            0.5 * shares @ np.eye(len(alphabet.ACCENTS), dtype=np.float32)[spelling.accents]
        )
        target[:, alphabet.CAPITAL] = shares @ spelling.capitals / (emitting + 1e-9)
        weight[:, alphabet.CAPITAL] = 0.3 * emitting
    wanted, counted = torch.from_numpy(targets), torch.from_numpy(weights)
    flags, reach = slice(0, alphabet.TOP), slice(alphabet.TOP, alphabet.BOTTOM + 1)
    total = (
        -(wanted[:, LETTER_OUTPUTS] * logs).sum()
        - (wanted[:, ACCENT_OUTPUTS] * outputs[:, ACCENT_OUTPUTS].log_softmax(1)).sum()
        + functional.binary_cross_entropy_with_logits(
            outputs[:, flags], wanted[:, flags], counted[:, flags], reduction="sum"
        )
        + (
            counted[:, reach]
            * functional.smooth_l1_loss(outputs[:, reach], wanted[:, reach], reduction="none", beta=0.3)
        ).sum()
    )
    return total * 3 / len(outputs)
