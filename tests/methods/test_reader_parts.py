"""The reader's parts, each against an oracle of its own. No picture is read here."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbrowser.core.arrays import Ragged
from symbrowser.core.patterns import terms_of
from symbrowser.learning.ctc import occupancy
from symbrowser.methods.reader import alphabet
from symbrowser.methods.reader.alphabet import LATIN, folded, spell
from symbrowser.methods.reader.frames import frames_of, text_of
from symbrowser.methods.reader.head import Head, shipped_head
from symbrowser.methods.reader.lexicon import Lexicon
from symbrowser.methods.reader.typed import find_term, probabilities

NO_WORDS = Lexicon(Lexicon.arrays_of({}, LATIN))


def outputs_for(text, doubts=None):
    """What a reader would give that is sure of a text, but for the letters that `doubts` has rivals for."""
    spelling = spell(text)
    outputs = np.zeros((3 * len(spelling) + 1, alphabet.LETTER_OUTPUTS.start + len(LATIN)), np.float32)
    letters, own = outputs[:, alphabet.LETTER_OUTPUTS], 3 * np.arange(len(spelling)) + 1
    letters[:, 0], letters[own, 0], letters[own, spelling.letters] = 22, 0, 22
    outputs[own, alphabet.CAPITAL] = 16 * spelling.capitals - 8
    outputs[:, alphabet.ACCENT_OUTPUTS][own, spelling.accents] = 12
    for place, rival in (doubts or {}).items():
        letters[own[place], LATIN.index(rival)] = 22
    return outputs


def chances_of(query, outputs, lexicon=NO_WORDS):
    lines = Ragged.of([frames_of(it, lexicon, cut_out=False) for it in outputs])
    found = find_term(terms_of(query)[0], lines, LATIN, lexicon)
    return found, probabilities(found.scores)


LINE = "Recruits of the Regiment, at Fort Cumberland & l'été Straße recruit"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("recruit", ["recruit"]),
        ("RECRUIT*", ["Recruit", "recruit"]),
        ("*ment", ["ment"]),
        ("*umber*", ["umber"]),
        ("r*t", ["Regiment", "recruit"]),
        ("fort cumberland", ["Fort Cumberland"]),
        ("regiment at", ["Regiment, at"]),
        ("ete", ["été"]),
        ("Été", ["été"]),
        ('"été"', ["été"]),
        ('"ete"', []),
        ('"Recruit*"', ["Recruit"]),
        ("strasse", ["Straße"]),
        ("&", ["&"]),
        ("ment", []),
        ("cumber", []),
        ("soldier", []),
        ("λόγος", []),
    ],
)
def test_what_a_typed_query_finds(query, expected):
    found, chances = chances_of(query, [outputs_for(LINE)])
    sure = found.take(np.flatnonzero(chances > 0.5))
    assert [
        LINE[first // 3 : last // 3 + 1] for first, last in sorted(zip(sure.first, sure.last, strict=True))
    ] == expected


def test_a_word_does_not_run_from_one_line_into_the_next():
    assert chances_of("orders", [outputs_for("the ord"), outputs_for("ers of")])[1].max(initial=0) < 0.01


def test_a_doubtful_place_is_less_likely_where_a_common_word_explains_it():
    lexicon = Lexicon(Lexicon.arrays_of({"then": 0.01}, LATIN))
    rivalled, unrivalled = (
        chances_of("thea", [outputs_for("thea", {3: it})], lexicon)[1].max() for it in "nq"
    )
    assert rivalled < 0.5 < unrivalled


@given(st.text("abcXYZéÖçñřøŁßąå 12,-", min_size=1, max_size=12))
def test_a_sure_reading_is_its_text(text):
    frames = frames_of(outputs_for(text), NO_WORDS, cut_out=False)
    assert folded(text_of(frames, LATIN)) == folded(text)
    if not set(text) & set("øŁ"):
        assert text_of(frames, LATIN) == " ".join(text.split())


@given(st.integers(0, 999))
def test_the_lexicon_guesses_as_trying_every_word_would(seed):
    rng = np.random.default_rng(seed)
    words = {"".join(rng.choice(list("abc"), rng.integers(1, 5))): rng.uniform(0.01, 0.1) for _ in range(25)}
    lexicon, chances = Lexicon(Lexicon.arrays_of(words, LATIN)), np.zeros((7, len(LATIN)))
    chances[:, [0, *map(LATIN.index, "abc")]] = rng.dirichlet(np.full(4, 0.4), 7)
    merits = {w: occupancy(chances, spell(w).letters)[1] + 0.8 * np.log(share) for w, share in words.items()}
    guess = lexicon.guess(chances, spell("z").letters, -60)
    assert "".join(LATIN[n] for n in guess.letters) == max(merits, key=merits.get)
    assert guess.evidence == pytest.approx(np.logaddexp.reduce(list(merits.values())), abs=0.02)
    assert all(
        lexicon.log_prior(spell(w).letters) == pytest.approx(0.8 * np.log(it)) for w, it in words.items()
    )


def test_the_heads_gradients_are_its_slopes_and_strips_do_not_meet():
    rng, head = np.random.default_rng(0), Head(shipped_head())
    strips = [rng.random((frames, 256), np.float32) for frames in (9, 2, 14)]
    done = head.forward(strips)
    for span, strip in zip(done.spans, strips, strict=True):
        np.testing.assert_allclose(done.outputs[span], head.forward([strip]).outputs, atol=1e-3)
    errors = np.zeros_like(done.outputs)
    for span in done.spans:
        errors[span] = rng.normal(size=errors[span].shape)
    for name, gradient in head.gradients(done, errors).items():
        step = 1e-3 * gradient / np.linalg.norm(gradient)
        up, down = (
            Head({**head.weights, name: head.weights[name] + it}).forward(strips).outputs
            for it in (step, -step)
        )
        assert ((up - down) * errors).sum() == pytest.approx(2 * (gradient * step).sum(), rel=0.03)
