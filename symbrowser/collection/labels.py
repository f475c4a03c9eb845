"""The sources of labels. Each returns labels by item name, or nothing if the collection does not offer it."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from symbrowser.collection.annotations.csv_boxes import PLACE_HEADINGS
from symbrowser.collection.documents import DocumentError, read_xml
from symbrowser.collection.listing import File, without_suffix
from symbrowser.collection.references import SPLITS, ImageFinder, some_of
from symbrowser.collection.tables import IMAGE_HEADINGS, LABEL_HEADINGS, TABLE_SUFFIXES, CsvTable, clean_text

Labels = dict[str, str]
_Entry = tuple[File, int | None, str, str]
"""A file, a line in it, the image that it names there, and the label."""

_NOT_CLASSES = SPLITS | {"images"}
_NUMBERED = re.compile(r"(.*?[^\W\d_][0-9]*?)(?:[-_ .]+\(?[0-9]+\)?|(?<![0-9])[0-9]+)")
_SAYS_NOTHING = re.compile(
    r"(?:symbol|image|img|im|scan|page|p|pg|sheet|file|fol|folio|f|dsc[a-z]?|pic|picture|photo|screenshot|word"
    r"|sample|item|crop|frame|model|query|doc|drawing|untitled|copy|test|train|val|[\W\d_])+",
    re.IGNORECASE,
)


def from_tables(names: Sequence[str], documents: Sequence[File], notes: list[str]) -> Labels:
    finder = ImageFinder(names)
    tables = (CsvTable.read(file) for file in documents if file.suffix in TABLE_SUFFIXES)
    entries = (entry for table in tables for entry in _table_entries(table, finder, notes))
    return _match(entries, finder, names, notes)


def from_grec(names: Sequence[str], documents: Sequence[File], notes: list[str]) -> Labels:
    files = [file for file in documents if file.name.lower().endswith(".gt.xml")]
    return _match(
        (entry for file in files for entry in _grec_entries(file)), ImageFinder(names), names, notes
    )


def from_folders(names: Sequence[str], documents: Sequence[File], notes: list[str]) -> Labels:
    """Label by the path of folders, without the part that all share and without splits such as `train`."""
    homes = [name.rpartition("/")[0] for name in names]
    folders = set(homes) - {""}
    kept = {home: [part for part in home.split("/") if part.lower() not in _NOT_CLASSES] for home in folders}
    shared = len(posixpath.commonprefix(list(kept.values())))
    classes = {home: "/".join(parts[shared:]) for home, parts in kept.items()}
    # Among `car` and `plane`, a folder called `train` is a class.
    parents = {posixpath.dirname(home) for home, label in classes.items() if label}
    for home, label in classes.items():
        parent, last = posixpath.split(home)
        if not label and parent in parents and last.lower() in _NOT_CLASSES:
            classes[home] = last
    classes = {home: clean_text(label) for home, label in classes.items() if label}
    if len(set(classes.values())) < 2:
        return {}
    return {name: classes[home] for name, home in zip(names, homes, strict=True) if home in classes}


def from_names(names: Sequence[str], documents: Sequence[File], notes: list[str]) -> Labels:
    """Label `bird02` as `bird` and `device0-12` as `device0`, if nearly all names are of that sort."""
    labels, misses = {}, 0
    says_nothing = cache(lambda stem: _SAYS_NOTHING.fullmatch(stem[:40]))
    for name in names:
        found = _NUMBERED.fullmatch(without_suffix(name.rpartition("/")[2]))
        if found and not says_nothing(found[1]) and "#" not in name:
            labels[name] = found[1]
        elif (misses := misses + 1) > 0.1 * len(names):
            return {}
    sizes = Counter(labels.values())
    repeated = sum(size for size in sizes.values() if size > 1)
    return labels if len(sizes) > 1 and repeated > 0.5 * len(names) else {}


LABEL_SOURCES: dict[str, Callable[[Sequence[str], Sequence[File], list[str]], Labels]] = {
    "csv": from_tables,
    "grec": from_grec,
    "folders": from_folders,
    "names": from_names,
}
"""In order of preference."""


def _table_entries(table: CsvTable, finder: ImageFinder, notes: list[str]) -> Iterator[_Entry]:
    file = table.file
    if table.rows(PLACE_HEADINGS) is not None:
        return  # its labels belong to boxes, not to whole images
    if (rows := table.rows({"image": IMAGE_HEADINGS, "label": LABEL_HEADINGS})) is not None:
        entries = [(file, line, row["image"], row["label"]) for line, row in rows]
        if not any(label for *_, label in entries):
            notes.append(f"{file.name} gives no labels: their column is empty.")
        yield from entries
    elif (pairs := table.pairs()) and any(finder.find(cells[0], file) for _, cells in pairs[:2]):
        headed = finder.find(pairs[0][1][0], file) is None
        if headed:
            notes.append(f"The labels are the column '{pairs[0][1][1]}' of {file.name}.")
        yield from ((file, line, image, label) for line, (image, label) in pairs[headed:])
    else:
        notes.append(f"{file.name} gives no labels: it needs columns headed 'file' and 'label'.")


def _grec_entries(file: File) -> Iterator[_Entry]:
    root = read_xml(file)
    models = {model.get("id"): model.get("name", "") for model in root.iterfind(".//{*}model")}
    for image in root.iterfind(".//{*}testimage"):
        name = image.get("name", "")
        for reference in image.iterfind(".//{*}refmodel"):
            if reference.get("ref") not in models:
                raise DocumentError(file, f"{name!r} refers to an unknown model, {reference.get('ref')!r}")
            yield file, None, name, clean_text(models[reference.get("ref")])


def _match(entries: Iterable[_Entry], finder: ImageFinder, names: Sequence[str], notes: list[str]) -> Labels:
    labels: Labels = {}
    missing: dict[str, list[str]] = {}
    for file, line, reference, label in entries:
        name = finder.find(reference, file)
        if name is None:
            missing.setdefault(file.name, []).append(repr(reference))
        elif label and labels.setdefault(name, label) != label:
            cause = f"{name} is labelled both {labels[name]!r} and {label!r}"
            raise DocumentError(file, cause, "Keep one label for each image", line)
    notes += [f"{file} names images that are not here: {some_of(lost)}." for file, lost in missing.items()]
    if labels and (bare := [name for name in names if name not in labels]):
        notes.append(f"No label is given for {some_of(bare)}.")
    return labels
