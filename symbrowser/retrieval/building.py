"""From a collection to an index, reusing whatever the cache holds."""

from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import suppress
from pathlib import Path
from typing import Any

from symbrowser.collection.kinds import guess_kind
from symbrowser.collection.model import Collection
from symbrowser.core.arrays import Arrays, Codes
from symbrowser.core.errors import SymbrowserError, UsageError
from symbrowser.core.files import StrPath
from symbrowser.core.method import Kind, Method, check_kind
from symbrowser.core.parallel import one_native_thread
from symbrowser.core.parameters import Stage, settings_of
from symbrowser.core.progress import SILENT, Progress
from symbrowser.methods.table import DEFAULTS, entry_named, make_method
from symbrowser.retrieval.cache import discard, folder_for, key_of, trim_cache
from symbrowser.retrieval.dictionary import SUFFIX, Dictionary, load_dictionary
from symbrowser.retrieval.encoding import cached_codes
from symbrowser.retrieval.index import Index
from symbrowser.retrieval.shelf import read_shelf, write_shelf
from symbrowser.retrieval.survey import Survey, survey_collection
from symbrowser.retrieval.training import FEWEST_IMAGES, learn_dictionary

Settings = Mapping[str, object]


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
) -> Index:
    """Index a collection, or bring its cached index up to date.

    The method defaults to the dictionary's, else to the default for `kind`, which is guessed from the
    images if absent. With no `dictionary`, the collection's own is learned once and kept until `retrain`.
    An `executor`, such as a cluster's, takes the work that is done for each image.
    """
    dictionary = _loaded(dictionary)
    name, chosen = _choose_method(collection, method, kind, settings, dictionary)
    survey = survey_collection(collection, progress, executor)
    folder = folder_for(collection)
    own_path = folder / (key_of(name, settings_of(chosen, Stage.TRAIN), seed) + SUFFIX)
    if dictionary is None and not retrain:
        dictionary = _kept_dictionary(own_path, survey)
    described: dict[int, Any] = {}
    if dictionary is None:
        dictionary, described = learn_dictionary(survey, name, chosen, seed, None, progress)
        dictionary.save(own_path, make_folder=True)

    codes_folder = folder / key_of(dictionary.key, settings_of(chosen, Stage.ENCODE))
    codes = cached_codes(codes_folder, survey, chosen, dictionary.arrays, described, progress, executor)
    with one_native_thread():
        summary = _cached_summary(codes_folder, survey, chosen, codes, dictionary, progress)
        matcher = chosen.matcher(codes, dictionary.arrays, summary)
    trim_cache(folder)
    return Index(collection, survey, chosen, dictionary, matcher)


def train_dictionary(
    collection: Collection,
    method: str | None = None,
    *,
    kind: Kind | None = None,
    settings: Settings | None = None,
    start: Dictionary | StrPath | None = None,
    seed: int = 0,
    progress: Progress = SILENT,
) -> Dictionary:
    """Learn a dictionary from a collection or, given `start`, enrich that one with the collection."""
    start = _loaded(start)
    name, chosen = _choose_method(collection, method, kind, settings, start)
    if not chosen.training_images:
        raise UsageError(f"{name} has no dictionary to train: choose another method.")
    return learn_dictionary(survey_collection(collection, progress), name, chosen, seed, start, progress)[0]


def _loaded(dictionary: Dictionary | StrPath | None) -> Dictionary | None:
    return (
        dictionary
        if dictionary is None or isinstance(dictionary, Dictionary)
        else load_dictionary(dictionary)
    )


def _choose_method(
    collection: Collection,
    name: str | None,
    kind: Kind | None,
    settings: Settings | None,
    dictionary: Dictionary | None,
) -> tuple[str, Method[Any]]:
    check_kind(kind)
    name = name or (dictionary.method if dictionary else DEFAULTS[kind or guess_kind(collection)])
    if kind not in (None, entry_named(name).kind):
        raise UsageError(f"{name} is a method for {entry_named(name).kind}: choose one for {kind}.")
    if dictionary is None:
        return name, make_method(name, settings)
    if dictionary.method != name:
        raise UsageError(f"The dictionary is for {dictionary.method}, not {name}: use that method.")
    method = make_method(name, {**dictionary.settings, **(settings or {})})
    for parameter, value in dictionary.settings.items():
        if getattr(method, parameter) != value:
            raise UsageError(f"The dictionary was trained with {parameter}={value}: keep that, or retrain.")
    return name, method


def _kept_dictionary(path: Path, survey: Survey) -> Dictionary | None:
    """Return the cached dictionary, unless it was a makeshift for a collection that has since grown."""
    with suppress(SymbrowserError):
        kept = load_dictionary(path)
        if kept.images >= min(FEWEST_IMAGES, len(survey.distinct)):
            return kept
    return None


def _cached_summary(
    folder: Path,
    survey: Survey,
    method: Method[Any],
    codes: Codes,
    dictionary: Dictionary,
    progress: Progress,
) -> Arrays:
    contents = key_of(survey.distinct.tobytes())
    path = folder / f"{contents}-{key_of(settings_of(method, Stage.INDEX))}.summary"
    summary = read_shelf(path)
    if summary is None:
        summary = write_shelf(path, method.summarise(codes, dictionary.arrays, progress=progress))
        for other in folder.glob("[!.]*.summary"):
            if not other.name.startswith(contents):
                discard(other)
    return summary
