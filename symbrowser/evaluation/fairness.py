"""Keeps the labels that are scored away from whatever is being scored."""

from typing import TypeVar, cast

from symbrowser.core.parameters import settings_of
from symbrowser.core.progress import Progress
from symbrowser.indexing.build import Recipe
from symbrowser.search.building import make_searcher
from symbrowser.search.searcher import Searcher
from symbrowser.search.teaching import was_taught_from

S = TypeVar("S", bound=Searcher)


def blind(searcher: S, progress: Progress) -> S:
    """Return a searcher that has been told nothing of what its images say."""
    ranker = searcher.cutouts
    if ranker and was_taught_from(ranker.dictionary, searcher):
        progress.note("The dictionary was taught from these images, so an untaught one is measured instead.")
        recipe = Recipe(ranker.method_name, searcher.kind, settings_of(ranker.method), ranker.dictionary.seed)
        made = make_searcher(
            searcher.collection, searcher.manifest, recipe, progress, pages=searcher.holds_pages
        )
        searcher = cast(S, made)
    return searcher.without_given_text()
