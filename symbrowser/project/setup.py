"""How a project's collection is searched."""

import io
from dataclasses import dataclass, replace

from symbrowser.collection.kinds import guess_kind, holds_pages
from symbrowser.collection.model import Collection
from symbrowser.core.method import Kind
from symbrowser.indexing.build import Recipe, Settings
from symbrowser.indexing.dictionary import Dictionary, read_dictionary
from symbrowser.methods.registry import DEFAULTS, entry_named
from symbrowser.project.rows import setting, settings_changes
from symbrowser.project.schema import Change, Tables
from symbrowser.search.building import guess_page_kind

OWN_DICTIONARY = "own dictionary"
"""The role of the one that the collection has learned, which is kept so that any computer answers alike."""


@dataclass(frozen=True)
class Setup(Recipe):
    pages: bool | None = None
    """Whether the images are whole pages, as opposed to cut-outs; None leaves that to a guess."""

    @property
    def method_name(self) -> str:
        return self.method or (
            self.dictionary.method if self.dictionary else DEFAULTS[self.kind or "symbols"]
        )

    def choosing(
        self,
        *,
        pages: bool | None = None,
        kind: Kind | None = None,
        method: str | None = None,
        settings: Settings | None = None,
        dictionary: Dictionary | None = None,
        seed: int | None = None,
    ) -> "Setup":
        """Return a setup with these choices, and of the earlier ones those that still go with them.

        A method or a dictionary starts from its own defaults.
        """
        kept = self if pages in (None, self.pages) else Setup(pages=pages, seed=self.seed)
        if method or dictionary or kind not in (None, kept.kind):
            kept = Setup(pages=kept.pages, seed=kept.seed)
        return replace(
            kept,
            kind=kind or kept.kind,
            method=method or kept.method,
            settings={**kept.settings, **(settings or {})},
            dictionary=dictionary or kept.dictionary,
            seed=kept.seed if seed is None else seed,
        )

    def completed(self, collection: Collection) -> "Setup":
        """Guess from the images whatever has not been chosen."""
        pages = holds_pages(collection) if self.pages is None else self.pages
        kind = self.kind
        if self.method or self.dictionary:
            kind = kind or entry_named(self.method_name).kind
        elif pages and self.settings:
            kind = kind or "words"
        return replace(self, pages=pages, kind=kind or (guess_page_kind if pages else guess_kind)(collection))


def setup_in(tables: Tables) -> Setup:
    return Setup(
        method=setting(tables, "method"),
        kind=setting(tables, "kind"),
        settings=setting(tables, "settings", {}),
        seed=setting(tables, "seed", 0),
        dictionary=dictionary_in(tables, "dictionary"),
        pages=setting(tables, "pages"),
    )


def setup_changes(tables: Tables, setup: Setup) -> list[Change]:
    plain = {
        name: it if isinstance(it, bool | int | float) else str(it) for name, it in setup.settings.items()
    }
    values = {"method": setup.method, "kind": setup.kind, "settings": plain, "seed": setup.seed}
    changes = settings_changes(tables, pages=setup.pages, **values)
    return changes + dictionary_changes(tables, "dictionary", setup.dictionary)


def dictionary_in(tables: Tables, role: str, basis: str = "") -> Dictionary | None:
    """Return the dictionary that is kept in a role, if it was kept for this basis."""
    row = tables.get("files", {}).get((role,))
    if row and row["name"].startswith(basis):
        return read_dictionary(io.BytesIO(row["content"]), "The project's dictionary")
    return None


def dictionary_changes(
    tables: Tables, role: str, dictionary: Dictionary | None, basis: str = ""
) -> list[Change]:
    name = dictionary and basis + dictionary.key
    if tables["files"].get((role,), {}).get("name") == name:
        return []
    return [
        Change("files", (role,), {"name": name, "content": dictionary.to_bytes()} if dictionary else None)
    ]
