"""What a typed query means: words, phrases, `*`, quotes for an exact spelling, and lists."""

import re
import unicodedata
from dataclasses import dataclass

from symbrowser.core.errors import UsageError

LONGEST_TERM = 100
MOST_TERMS = 1000
WILDCARD = "*"
_QUOTES = '"“”„«»'
_ENTRY = re.compile(rf"(?:[{_QUOTES}][^{_QUOTES}\n]*[{_QUOTES}]|(?<=\d),(?=\d)|[^,;\t\r\n\u2028\u2029])+")


@dataclass(frozen=True)
class Term:
    text: str
    """Without its quotes."""
    exact: bool = False
    """Whether letter case and accents matter."""

    @property
    def is_partial(self) -> bool:
        return WILDCARD in self.text

    @property
    def plain(self) -> str:
        """What there is of it to write."""
        return self.text.replace(WILDCARD, "")

    def check(self) -> None:
        if not any(unicodedata.category(character)[0] in "LNPS" for character in self.plain):
            raise UsageError("There is nothing to look for: type a word.")
        if len(self.text) > LONGEST_TERM:
            raise UsageError(f"The text has {len(self.text)} characters: type at most {LONGEST_TERM}.")


def listed(text: str) -> list[str]:
    """Part a list at its commas, semicolons, tabs and line breaks. Each entry is a query of its own."""
    entries = _entries(text)
    if len(entries) > MOST_TERMS:
        raise UsageError(f"The list has {len(entries):,} entries: give at most {MOST_TERMS:,}.")
    return entries if len(entries) > 1 else [text.strip()]


def single_word(text: str) -> str:
    """Return what every hit of a typed query says, unless that is left open by a `*` or a list."""
    entries = _entries(text)
    term = _term(entries[0]) if len(entries) == 1 else None
    return term.text if term and not term.is_partial else ""


def terms_of(text: str) -> list[Term]:
    """Return what a hit may be any one of."""
    terms = [_term(entry) for part in listed(text) for entry in _entries(part)] or [Term("")]
    for term in terms:
        term.check()
    return terms


def _entries(text: str) -> list[str]:
    entries = (" ".join(entry.split()) for entry in _ENTRY.findall(unicodedata.normalize("NFC", text)))
    return list(dict.fromkeys(entry for entry in entries if entry.strip(_QUOTES + " ")))


def _term(entry: str) -> Term:
    exact = len(entry) > 1 and entry[0] in _QUOTES and entry[-1] in _QUOTES
    return Term(entry[1:-1].strip() if exact else entry, exact)
