"""From a collection to an index, reusing whatever the cache holds."""

from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from symbrowser.collection.kinds import guess_kind
from symbrowser.collection.model import LINES, Collection
from symbrowser.core.arrays import Arrays, Codes
from symbrowser.core.digests import key_of
from symbrowser.core.errors import SymbrowserError, UsageError
from symbrowser.core.files import DICTIONARY_SUFFIX, StrPath
from symbrowser.core.method import Kind, Matcher, Method, check_kind
from symbrowser.core.parallel import one_native_thread
from symbrowser.core.parameters import Stage, settings_of
from symbrowser.core.progress import SILENT, Progress
from symbrowser.indexing.cache.array_file import copy_arrays, read_arrays, write_arrays
from symbrowser.indexing.cache.folders import discard, folder_for, trim_cache
from symbrowser.indexing.dictionary import Dictionary, load_dictionary
from symbrowser.indexing.encoding import cached_codes
from symbrowser.indexing.manifest import Manifest, read_manifest
from symbrowser.indexing.training import FEWEST_IMAGES, learn_dictionary
from symbrowser.methods.registry import DEFAULTS, entry_named, make_method

Settings = Mapping[str, object]

_OUTGROWN_SHARE = 0.2
"""A collection's own dictionary is learned again once this share of its images has come or gone."""


@dataclass(frozen=True)
class Recipe:
    """All that decides an index, besides the images."""

    method: str | None = None
    """None means the dictionary's, or else the default for the kind."""
    kind: Kind | None = None
    """None means the method's, or else a guess from the images."""
    settings: Settings = field(default_factory=dict)
    seed: int = 0
    dictionary: Dictionary | None = None
    """None means the collection's own."""
    provisional: bool = False
    """Whether to go without that, if it has yet to be learned and the method works untrained."""


@dataclass(frozen=True, eq=False)
class Index:
    """A method made ready to compare queries with the rows of a manifest."""

    method: Method[Any]
    dictionary: Dictionary
    matcher: Matcher[Any]

    @property
    def is_provisional(self) -> bool:
        return self.method.works_untrained and not self.dictionary.arrays


def index_images(
    collection: Collection,
    manifest: Manifest,
    recipe: Recipe,
    progress: Progress,
    *,
    retrain: bool = False,
    executor: Executor | None = None,
) -> Index:
    """Run the steps that the cache lacks. An `executor` takes the work that is done for each image."""
    name, method = choose_method(collection, recipe)
    folder, dictionary = folder_for(collection), recipe.dictionary
    own_path = folder / (key_of(name, settings_of(method, Stage.TRAIN), recipe.seed) + DICTIONARY_SUFFIX)
    if dictionary is None and not retrain:
        dictionary = _kept_dictionary(own_path, manifest)
    if dictionary is None and recipe.provisional and method.works_untrained:
        dictionary = Dictionary(name, settings_of(method, Stage.TRAIN), recipe.seed, 0, {})
    described: dict[int, Any] = {}
    if dictionary is None:
        dictionary, described = learn_dictionary(manifest, name, method, recipe.seed, None, progress)
        write_arrays(_basis_path(own_path, dictionary), {"digests": manifest.distinct})
        dictionary.save(own_path)
    codes_folder = folder / key_of(dictionary.key, settings_of(method, Stage.ENCODE))
    codes = cached_codes(codes_folder, manifest, method, dictionary.arrays, described, progress, executor)
    with one_native_thread():
        summary = _cached_summary(codes_folder, manifest, method, codes, dictionary, progress)
        matcher = method.matcher(codes, dictionary.arrays, summary)
    trim_cache(folder)
    return Index(method, dictionary, matcher)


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
    """Learn a dictionary from a collection's images. Labels play no part.

    Args:
        collection: Cut-out symbols or words, from `open_collection`.
        method: A name from `symbrowser methods`; by default that of `start`, or ours for the kind.
        kind: 'symbols' or 'words'; guessed from the images if nothing else says.
        settings: The method's parameters, by name.
        start: A dictionary, or its file, to enrich with the collection instead of starting over.
        seed: The same seed gives the same dictionary, with any number of threads.
        progress: Hears of each step and of the convergence, and may cancel.

    Returns:
        A dictionary to `save`, or to give to `build_index`.
    """
    start = loaded(start)
    name, chosen = choose_method(collection, Recipe(method, kind, settings or {}, seed, start))
    if not chosen.training_images:
        raise UsageError(f"{name} has no dictionary to train: choose another method.")
    return learn_dictionary(read_manifest(collection, progress), name, chosen, seed, start, progress)[0]


def loaded(dictionary: Dictionary | StrPath | None) -> Dictionary | None:
    return (
        dictionary
        if dictionary is None or isinstance(dictionary, Dictionary)
        else load_dictionary(dictionary)
    )


def choose_method(collection: Collection, recipe: Recipe) -> tuple[str, Method[Any]]:
    name, kind, settings, dictionary = recipe.method, recipe.kind, recipe.settings, recipe.dictionary
    check_kind(kind)
    name = name or (dictionary.method if dictionary else DEFAULTS[kind or guess_kind(collection)])
    if kind not in (None, entry_named(name).kind):
        raise UsageError(f"{name} is a method for {entry_named(name).kind}: choose one for {kind}.")
    kept = dictionary.settings if dictionary else {}
    if dictionary and dictionary.method != name:
        raise UsageError(f"The dictionary is for {dictionary.method}, not {name}: use that method.")
    method = make_method(name, {**kept, **settings})
    for parameter, value in kept.items():
        if getattr(method, parameter) != value:
            raise UsageError(f"The dictionary was trained with {parameter}={value}: keep that, or retrain.")
    return name, (collection.cut == LINES and method.for_lines()) or method


def _kept_dictionary(path: Path, manifest: Manifest) -> Dictionary | None:
    """Return the cached dictionary, unless the collection has outgrown the one that it was learned from."""
    with suppress(SymbrowserError):
        kept = load_dictionary(path)
        if basis := copy_arrays(_basis_path(path, kept)):
            then, now = basis["digests"], manifest.distinct
            changed = 1 - np.count_nonzero(np.isin(now, then)) / max(len(then), len(now))
            # A small collection's was filled up with distorted copies, so any real image is better.
            if changed <= (_OUTGROWN_SHARE if len(then) >= FEWEST_IMAGES else 0):
                return kept
    return None


def _basis_path(path: Path, dictionary: Dictionary) -> Path:
    """Locate the list of the images that were there when a cached dictionary was learned."""
    return path.with_name(f"{path.stem}-{dictionary.key}.basis")


def _cached_summary(
    folder: Path,
    manifest: Manifest,
    method: Method[Any],
    codes: Codes,
    dictionary: Dictionary,
    progress: Progress,
) -> Arrays:
    contents = key_of(manifest.distinct.tobytes())
    path = folder / f"{contents}-{key_of(settings_of(method, Stage.INDEX))}.summary"
    summary = read_arrays(path)
    if summary is None:
        summary = write_arrays(path, method.summarise(codes, dictionary.arrays, progress=progress))
        for other in folder.glob("[!.]*.summary"):
            if not other.name.startswith(contents):
                discard(other)
    return summary
