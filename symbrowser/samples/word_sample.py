"""The `words` sample: everyday words, each written in many simulated hands on tinted paper."""

from pathlib import Path

import numpy as np
from PIL import Image as Pillow

from symbrowser.core.arrays import Image
from symbrowser.core.parallel import parallel_map
from symbrowser.core.progress import Progress
from symbrowser.core.resources import resource
from symbrowser.synthesis.hands import random_hand, write_word

DEFAULT_COUNT = 480
_WRITINGS = 12
"""Of each word. Beyond the listed words, a large sample joins halves of them into new ones."""
_WORDS_A_HAND = 8


def write(folder: Path, *, rng: np.random.Generator, count: int | None, progress: Progress) -> None:
    count = count or DEFAULT_COUNT
    texts = _vocabulary(-(-count // _WRITINGS), rng)
    hands = [random_hand(rng) for _ in range(max(_WRITINGS, count // _WORDS_A_HAND))]
    seed = int(rng.integers(1 << 31))

    def write_all(word: int) -> int:
        rng = np.random.default_rng([seed, word])
        writers = rng.choice(len(hands), min(_WRITINGS, count - word * _WRITINGS), replace=False)
        text = texts[word]
        (folder / text).mkdir(parents=True, exist_ok=True)
        for number, writer in enumerate(writers, 1):
            image = _on_paper(write_word(text, hands[writer], rng), rng)
            Pillow.fromarray(image).save(folder / text / f"{text}-{number:02}.png", compress_level=1)
        return word * _WRITINGS + len(writers)

    for done in parallel_map(write_all, range(len(texts))):
        progress("Writing words", done, count)


def _vocabulary(size: int, rng: np.random.Generator) -> list[str]:
    listed = resource("handwriting", "words.txt").read_text(encoding="ascii").split()
    # Keyed without case, because each word names a folder.
    words = {word.lower(): word for word in listed[:size]}
    while len(words) < size:
        parts = [listed[part] for part in rng.integers(len(listed), size=2 + len(words) // 5000)]
        coined = "".join(part[: rng.integers(3, 6)] for part in parts).lower()
        words.setdefault(coined, coined)
    return list(words.values())


def _on_paper(image: Image, rng: np.random.Generator) -> Image:
    ink, paper = rng.uniform(15, 80), rng.uniform(225, 250)
    return np.rint(ink + image * ((paper - ink) / 255)).astype(np.uint8)
