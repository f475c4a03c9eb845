"""From a collection to its searcher: the one path that the window, the command and the API all take."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

from symbrowser.collection.kinds import guess_kind
from symbrowser.collection.model import Collection
from symbrowser.core.errors import UsageError
from symbrowser.core.files import StrPath
from symbrowser.core.method import Kind, check_kind
from symbrowser.core.parameters import parameters_of
from symbrowser.core.progress import SILENT, Progress
from symbrowser.indexing.build import Recipe, Settings, choose_method, index_images, loaded
from symbrowser.indexing.cache.folders import folder_for, trim_cache
from symbrowser.indexing.dictionary import Dictionary
from symbrowser.indexing.manifest import Manifest, read_manifest
from symbrowser.indexing.page_store import PageStore
from symbrowser.methods.registry import entry_named, make_method
from symbrowser.search.cutouts import CutoutSearcher
from symbrowser.search.legends import page_positions
from symbrowser.search.pages import PageSearcher
from symbrowser.search.searcher import Searcher


def build_index(
    collection: Collection,
    method: str | None = None,
    *,
    kind: Kind | None = None,
    settings: Settings | None = None,
    dictionary: Dictionary | StrPath | None = None,
    seed: int = 0,
    retrain: bool = False,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> CutoutSearcher:
    """Index cut-out symbols or words, or bring their cached index up to date.

    Args:
        collection: From `open_collection`.
        method: A name from `symbrowser methods`; by default the dictionary's, else ours for the kind.
        kind: 'symbols' or 'words'; guessed from the images if nothing else says.
        settings: The method's parameters, by name.
        dictionary: One to use, or its file. By default the collection's own is learned, and kept until a
            fifth of the images have come or gone.
        seed: The same seed gives the same result, with any number of threads.
        retrain: Learn the collection's own dictionary afresh.
        progress: Hears of each step, and may cancel. A cancelled call resumes the next time.
        executor: Takes the work that is done for each image, such as a cluster's.

    Returns:
        An index to `search`, and to give to `evaluate`.

    Example:
        >>> index = build_index(open_collection("symbols"), "scip-ksvd", settings={"atoms": 256})
        >>> [hit.item.name for hit in index.search("valve.png", top=5)]
    """
    manifest = read_manifest(collection, progress, executor)
    recipe = Recipe(method, kind, settings or {}, seed, loaded(dictionary))
    index = index_images(collection, manifest, recipe, progress, retrain=retrain, executor=executor)
    return CutoutSearcher(collection, manifest, index)


def index_pages(
    collection: Collection,
    method: str | None = None,
    *,
    kind: Kind | None = None,
    settings: Settings | None = None,
    dictionary: Dictionary | StrPath | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> PageSearcher:
    """Index whole pages, or bring their cached index up to date.

    Args:
        collection: From `open_collection`. A folder called `legend` in it is not searched.
        method: How words are ranked, as in `build_index`. Symbols on pages have no method to choose.
        kind: 'symbols' or 'words'; guessed from the pages if nothing else says.
        settings: The word method's parameters, by name.
        dictionary: The word method's dictionary, or its file.
        seed: For the word method's own dictionary.
        progress: Hears of each step, and may cancel.

    Returns:
        Pages to `search`, and to give to `count_legend`, `export_marks` and `evaluate_spotting`.

    Example:
        >>> pages = index_pages(open_collection("drawings.pdf"))
        >>> [(hit.page, hit.box) for hit in pages.search("valve.png")]
    """
    recipe = Recipe(method, kind, settings or {}, seed, loaded(dictionary))
    return _page_searcher(collection, read_manifest(collection, progress), recipe, progress)


def make_searcher(
    collection: Collection,
    manifest: Manifest,
    recipe: Recipe,
    progress: Progress,
    *,
    pages: bool,
    retrain: bool = False,
    executor: Executor | None = None,
) -> Searcher:
    if pages:
        return _page_searcher(collection, manifest, recipe, progress, retrain=retrain)
    index = index_images(collection, manifest, recipe, progress, retrain=retrain, executor=executor)
    return CutoutSearcher(collection, manifest, index)


def _page_searcher(
    collection: Collection, manifest: Manifest, recipe: Recipe, progress: Progress, *, retrain: bool = False
) -> PageSearcher:
    kind, manifest = recipe.kind, manifest.take(page_positions(manifest.items))
    check_kind(kind)
    if recipe.method or recipe.settings or recipe.dictionary:
        if kind == "symbols" or (recipe.method and entry_named(recipe.method).kind == "symbols"):
            raise UsageError(
                "Symbols on pages have one matcher: leave out the method, its settings and dictionary."
            )
        kind = "words"
    kind = kind or guess_page_kind(collection)
    folder = folder_for(collection)
    searcher: PageSearcher
    if kind == "symbols":  # imported only now, since compiled kernels load slowly
        from symbrowser.search.symbols.symbol_searcher import SymbolSearcher, analyse_drawing

        searcher = SymbolSearcher(
            collection, PageStore(folder / kind, manifest, analyse_drawing).filled(progress)
        )
    else:
        searcher = _writing_searcher(collection, manifest, replace(recipe, kind=kind), progress, retrain)
    trim_cache(folder)
    return searcher


def _writing_searcher(
    collection: Collection, manifest: Manifest, recipe: Recipe, progress: Progress, retrain: bool
) -> PageSearcher:
    from symbrowser.search.words.layout import analyse_lines
    from symbrowser.search.words.line_searcher import LineSearcher
    from symbrowser.search.words.word_searcher import WordSearcher, analyse_writing

    def whole_words(recipe: Recipe) -> WordSearcher:
        store = PageStore(folder_for(collection) / "words", manifest, analyse_writing).filled(progress)
        return WordSearcher(collection, store, recipe, progress, retrain)

    method = choose_method(collection, recipe)[1]
    if method.for_lines() is None:
        return whole_words(recipe)
    store = PageStore(folder_for(collection) / "lines", manifest, analyse_lines).filled(progress)
    settings = {name: getattr(method, name) for name in parameters_of(make_method("dense-word"))}
    by_shape = partial(whole_words, Recipe("dense-word", settings=settings, seed=recipe.seed))
    return LineSearcher(collection, store, recipe, by_shape, progress, retrain)


def guess_page_kind(collection: Collection) -> Kind:
    items = collection.items
    return guess_kind(replace(collection, items=[items[position] for position in page_positions(items)]))
