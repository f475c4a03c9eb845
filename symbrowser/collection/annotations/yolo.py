"""YOLO text: a class number, then a centre and size or an outline, as fractions of the image."""

import re
from collections.abc import Iterator, Sequence

from symbrowser.collection.annotations.marks import MarkedPage, StatedBox, numbers
from symbrowser.collection.documents import DocumentError, read_lines, read_text
from symbrowser.collection.limits import MAX_YAML_BYTES
from symbrowser.collection.listing import File

_ROW = re.compile(r"[0-9.]+(\s+[-+0-9.,eE]+){4,}")
_CLASS_LISTS = ("classes.txt", "labels.txt", ".names", ".yaml", ".yml")


class Reader:
    """Reads label files, naming classes from the nearest list in or above their folder."""

    def __init__(self, documents: Sequence[File]) -> None:
        self._lists = [file for file in documents if file.name.lower().endswith(_CLASS_LISTS)]
        self._names: dict[str, dict[str, str]] = {}

    def read(self, file: File) -> Iterator[MarkedPage]:
        rows = read_lines(file)
        if file in self._lists or not any(_ROW.fullmatch(text) for _, text in rows[:5]):
            return  # a read-me or a transcription
        if file.folder not in self._names:
            self._names[file.folder] = self._names_for(file)
        names = self._names[file.folder]
        yield MarkedPage([_mark(file, line, text, names) for line, text in rows], size=(1, 1))

    def _names_for(self, file: File) -> dict[str, str]:
        above = [each for each in self._lists if not each.folder or file.name.startswith(each.folder + "/")]
        above.sort(key=lambda each: -len(each.folder))
        return next(filter(None, map(_class_names, above)), {})


def _mark(file: File, line: int, text: str, names: dict[str, str]) -> StatedBox:
    number, *values = numbers(text.split(), file, line)
    if len(values) < 4 or not all(-0.5 <= value <= 1.5 for value in values):
        raise DocumentError(file, "it does not read 'class x y width height' in fractions of 1", line=line)
    label = f"{number:g}"
    if names and label not in names:
        raise DocumentError(file, f"class {label} has no name", "Add it to the list of classes", line)
    label = names.get(label, label)
    if len(values) > 5:
        return StatedBox.around(label, values[: len(values) // 2 * 2])  # an odd last value is a confidence
    x, y, width, height = values[:4]
    return StatedBox.sized(label, x - width / 2, y - height / 2, width, height)


def _class_names(file: File) -> dict[str, str]:
    if file.suffix not in (".yaml", ".yml"):
        return {str(number): name for number, (_, name) in enumerate(read_lines(file))}
    import yaml

    try:
        # The base loader keeps classes called `no` or `010` as text.
        settings = yaml.load(read_text(file, MAX_YAML_BYTES), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise DocumentError(file, "it is not valid YAML") from error
    names = settings.get("names") if isinstance(settings, dict) else None
    pairs = names.items() if isinstance(names, dict) else enumerate(names if isinstance(names, list) else [])
    return {str(number): name for number, name in pairs if isinstance(name, str)}
