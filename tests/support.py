"""Small collections and listeners for tests."""

import numpy as np
from PIL import Image

from symbrowser.core.errors import Cancelled
from symbrowser.core.progress import Progress
from symbrowser.evaluation.metrics import curve_of, ranked
from symbrowser.samples.symbol_sample import draw_symbol
from symbrowser.synthesis.degradation import Degradation, degrade
from symbrowser.synthesis.hands import random_hand, write_word

SYMBOL_CLASSES = ("armchair", "diode", "earth", "lamp", "resistor", "stairs", "transformer")
WORD_CLASSES = ("and", "company", "letters", "orders", "regiment", "with")
COPIES = 4


def save_image(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image).save(path)
    return path


def symbol(name, seed=0):
    rng = np.random.default_rng([seed, *name.encode()])
    return degrade(draw_symbol(name, 80), Degradation(angle=rng.uniform(-8, 8), distortion=0.2), rng)


def write_symbols(folder, classes=SYMBOL_CLASSES, copies=COPIES):
    for name in classes:
        for copy in range(copies):
            save_image(folder / name / f"{copy}.png", symbol(name, copy))
    return folder


def write_words(folder):
    rng = np.random.default_rng(0)
    hand = random_hand(rng)
    for word in WORD_CLASSES:
        for copy in range(COPIES):
            save_image(folder / word / f"{copy}.png", write_word(word, hand, rng))
    return folder


def query_curve(scores, relevant, ties=None):
    return curve_of(relevant[ranked(scores, relevant, ties)])


class Listener(Progress):
    """Records each stage's total and the notes; can cancel at a stage's first report."""

    def __init__(self, cancel_at=None):
        self.totals, self.notes, self._cancel_at = {}, [], cancel_at

    def __call__(self, stage, done, total):
        self.totals[stage] = total
        if stage == self._cancel_at:
            raise Cancelled

    def note(self, text):
        self.notes.append(text)
