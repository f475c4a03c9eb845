"""Makes up texts: words drawn by their frequency in many languages, with numbers and punctuation."""

import numpy as np
from wordfreq import top_n_list

from symbrowser.methods.reader.alphabet import OTHER_SIGN, spell

_LANGUAGES = {"en": 46, "de": 13, "fr": 6, "es": 6, "it": 6, "nl": 4, "pt": 3, "sv": 3, "da": 2, "pl": 2}
_LANGUAGES |= {"cs": 2, "hu": 2, "fi": 1, "ro": 1, "tr": 1, "is": 1, "lt": 1}
"""Shares in percent. French has few, since most of the real writing is French."""
_WORDS = 30000
_FLATTENING = 0.8
"""Under Zipf's law this would be 1; less gives rare words more turns."""
_AFTER = [*",,,,,,.....;:!?-", " -", " &", " /", " +", " =", "'s", "%", "*", " §", " £", " $", " €", "°"]


class Texts:
    def __init__(self) -> None:
        self._words = [
            [word for word in top_n_list(language, _WORDS) if OTHER_SIGN not in spell(word).letters]
            for language in _LANGUAGES
        ]
        self._words[1] = [word.replace("ss", "ß") if len(word) % 2 else word for word in self._words[1]]
        self._shares = np.array(list(_LANGUAGES.values())) / sum(_LANGUAGES.values())
        self._ranks = np.cumsum(np.arange(2, _WORDS + 2) ** -_FLATTENING)

    def line(self, count: int, rng: np.random.Generator) -> str:
        words = self._words[rng.choice(len(self._words), p=self._shares)]
        ranks = np.searchsorted(self._ranks, rng.uniform(0, self._ranks[len(words) - 1], count))
        text = " ".join(_dressed(words[rank], rng) for rank in ranks)
        return text.upper() if rng.random() < 0.05 else text


def _dressed(word: str, rng: np.random.Generator) -> str:
    chance = rng.random()
    if chance < 0.2:
        word = word.capitalize()
    elif chance < 0.23:
        word = str(rng.integers(10 ** rng.integers(1, 5)))
    elif chance < 0.245:
        word = str(rng.integers(1500, 2040))
    elif chance < 0.255:
        word = f"{rng.integers(1, 32)}{rng.choice(['th', 'th', 'st', 'd', 'e', '.'])}"
    elif chance < 0.275:
        word = "".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz"), len(word))).capitalize()
    chance = rng.random()
    if chance < 0.02:
        return f"({word})" if chance < 0.01 else f'"{word}"'
    return word + _AFTER[rng.integers(len(_AFTER))] if chance < 0.15 else word
