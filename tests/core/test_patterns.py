import pytest

from symbrowser.core.errors import UsageError
from symbrowser.core.patterns import Term, listed, single_word, terms_of


@pytest.mark.parametrize(
    "pasted",
    [
        "Ann, Fort Bo, Cy",
        "Ann\r\nFort  Bo\r\n\r\nCy\r\n",
        "Ann\tFort Bo\tCy",
        ' Ann; Fort Bo;Cy; Ann; ""',
        "Ann\u2028Fort\xa0Bo\nCy",
    ],
)
def test_a_list_is_the_same_however_it_was_copied(pasted):
    assert listed(pasted) == ["Ann", "Fort Bo", "Cy"]


def test_quotes_ask_for_the_very_spelling_and_keep_commas():
    assert terms_of('"Smith, J.", „Öl“, 1,000, re*') == [
        Term("Smith, J.", True),
        Term("Öl", True),
        Term("1,000"),
        Term("re*"),
    ]


@pytest.mark.parametrize("text", ["*", " ", '""', "a, **", "x" * 101, ",".join(f"w{n}" for n in range(1001))])
def test_nothing_and_too_much_are_refused(text):
    with pytest.raises(UsageError):
        terms_of(text)


def test_only_a_whole_single_term_says_what_its_hits_read():
    assert list(map(single_word, ['"Paris"', "fort cumberland", "re*", "a, b"])) == [
        "Paris",
        "fort cumberland",
        "",
        "",
    ]
