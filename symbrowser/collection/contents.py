"""Sorts the files at a path into images, the documents that may describe them, and what is refused."""

from dataclasses import dataclass, field
from pathlib import Path

from symbrowser.collection.decoding.frames import IMAGE_SUFFIXES, Frame, frames_of
from symbrowser.collection.listing import File, list_folder, list_zip, natural_key
from symbrowser.collection.model import Skipped
from symbrowser.collection.own_exports import is_own_export
from symbrowser.core.errors import ImageError, SymbrowserError
from symbrowser.core.files import OWN_EXPORT
from symbrowser.core.progress import Progress

_STAGE = "Listing files"
DOCUMENT_SUFFIXES = frozenset({".csv", ".tsv", ".xml", ".json", ".txt", ".gtp", ".yaml", ".yml", ".names"})
_ADVICE = {
    **dict.fromkeys(
        (".heic", ".heif", ".jxl", ".psd", ".xcf", ".tga", ".pcx", ".ico", ".dng", ".cr2", ".nef", ".djvu"),
        "its format is not supported; export it as PNG or TIFF",
    ),
    **dict.fromkeys(
        (".dwg", ".dxf", ".dgn", ".eps", ".ps", ".ai", ".emf", ".wmf", ".svgz"),
        "its format is not supported; export it as PDF",
    ),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "it is a workbook; save any labels in it as CSV"),
    **dict.fromkeys((".rar", ".7z", ".tar", ".gz", ".tgz"), "it is an archive; unpack it first"),
    ".zip": "it is a zip among other files; open it by itself",
}


@dataclass
class Contents:
    pages: dict[str, Frame] = field(default_factory=dict)
    """By item name, in natural order."""
    documents: list[File] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def list_contents(path: Path, progress: Progress) -> Contents:
    """List a folder, a zip or one file, reading no more than a few headers."""
    contents = Contents()
    try:
        if path.is_dir():
            files: list[File] = []
            for file in list_folder(path, contents.skipped):
                if len(files) % 500 == 0:
                    progress(_STAGE, 0, 0)
                files.append(file)
            files = _unzipped(_without_exports(files, contents.skipped), contents.skipped)
        elif not path.is_file():
            raise SymbrowserError(f"There is no folder or file at {path}. Check the path.")
        elif path.suffix.lower() == ".zip":
            files = list_zip(str(path))
        else:
            files = [File.at(path)]
    except (ImageError, OSError) as error:
        raise SymbrowserError(f"Cannot open {path}: {error}. Choose another collection.") from error
    for done, file in enumerate(sorted(files, key=lambda file: natural_key(file.name))):
        if done % 16 == 0:
            progress(_STAGE, done, len(files))
        _add(file, contents)
    return contents


def documents_beside(path: Path) -> list[File]:
    """List the documents that may describe an image which was opened by itself."""
    if path.is_dir() or path.suffix.lower() == ".zip":
        return []
    files = [file for file in list_folder(path.parent, [], depth=1) if file.suffix in DOCUMENT_SUFFIXES]
    files = _without_exports(files, [])
    shared = (".csv", ".tsv", ".json", ".yaml", ".yml", ".names", "classes.txt")
    return sorted(
        (
            file
            for file in files
            if Path(file.name).stem == path.stem or (not file.folder and file.name.lower().endswith(shared))
        ),
        key=lambda file: natural_key(file.name),
    )


def _without_exports(files: list[File], skipped: list[Skipped]) -> list[File]:
    """Leave out our own results. COCO is meant to be read back, and a PNG is told as it is decoded."""
    exports = [file for file in files if file.suffix not in (".png", ".json") and is_own_export(file)]
    skipped += [Skipped(file.name, OWN_EXPORT) for file in exports if file.suffix != ".csv"]
    return [file for file in files if file not in exports] if exports else files


def _unzipped(files: list[File], skipped: list[Skipped]) -> list[File]:
    """Look inside a folder's zips, unless it has images too: they are probably the zips' unpacked copies."""
    if any(file.suffix in IMAGE_SUFFIXES for file in files):
        return files
    found = []
    for file in files:
        try:
            found += list_zip(file.path, file.name + "/") if file.suffix == ".zip" else [file]
        except ImageError as error:
            skipped.append(Skipped(file.name, str(error)))
    return found


def _add(file: File, contents: Contents) -> None:
    suffix = file.suffix
    if suffix in DOCUMENT_SUFFIXES:
        contents.documents.append(file)
    elif suffix in _ADVICE:
        contents.skipped.append(Skipped(file.name, _ADVICE[suffix]))
    elif suffix in IMAGE_SUFFIXES or _has_image_header(file):
        try:
            pages = frames_of(file)
        except ImageError as error:
            contents.skipped.append(Skipped(file.name, str(error)))
            return
        for number, page in enumerate(pages, 1):
            contents.pages[f"{file.name}#{number}" if len(pages) > 1 else file.name] = page


def _has_image_header(file: File) -> bool:
    try:
        Frame(file).size()
    except ImageError:
        return False
    return True
