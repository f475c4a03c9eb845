"""PAGE XML (2019) with the words that the user has confirmed, for transcription tools."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from symbrowser.core.errors import UsageError
from symbrowser.core.files import EXPORT_MARK, replacing
from symbrowser.core.geometry import Box, enclosing
from symbrowser.core.progress import Progress
from symbrowser.search.pages import PageSearcher
from symbrowser.search.review import Hit

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def save_page_xml(path: Path, pages: PageSearcher, hits: Sequence[Hit], progress: Progress) -> None:
    """Write a zip with a file for each page or, if the path ends in .xml, the one page's file."""
    by_page: dict[int, dict[Box, Hit]] = defaultdict(dict)
    for hit in hits:
        if hit.is_confirmed and hit.word and hit.box:
            by_page[hit.position][hit.box] = hit
    if not by_page:
        raise UsageError("No word is confirmed yet. Accept some hits of a typed or named word, then export.")
    if path.suffix.lower() == ".xml" and len(by_page) > 1:
        raise UsageError(
            f"A PAGE file holds one page, and the words are on {len(by_page):,}: end the name with .page.zip."
        )
    with replacing(path) as draft:
        if path.suffix.lower() == ".xml":
            draft.write_bytes(_document(pages, *by_page.popitem()))
            return
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.comment = EXPORT_MARK.encode()
            for done, (position, words) in enumerate(sorted(by_page.items())):
                progress("Writing PAGE XML", done, len(by_page))
                page = _NOT_IN_XML.sub("_", pages.items[position].name)
                name = re.sub(r"\.\w+(?=$|#)", "", page).replace("#", "-") + ".xml"
                archive.writestr(
                    f"{page}.xml" if name in archive.namelist() else name, _document(pages, position, words)
                )


def _document(pages: PageSearcher, position: int, words: dict[Box, Hit]) -> bytes:
    root, now = Element("PcGts", xmlns=_NAMESPACE), datetime.now(UTC).isoformat(timespec="seconds")
    metadata = SubElement(root, "Metadata")
    for tag, text in (("Creator", EXPORT_MARK), ("Created", now), ("LastChange", now)):
        SubElement(metadata, tag).text = text
    width, height = map(str, pages.store.size(position))
    image = _NOT_IN_XML.sub("_", PurePosixPath(pages.items[position].name).name)
    lines: dict[Box, list[Box]] = defaultdict(list)
    for box in sorted(words):
        lines[pages.context(position, box).box].append(box)
    outlines = {line: enclosing([line, *boxes]) for line, boxes in lines.items()}
    page = SubElement(root, "Page", imageFilename=image, imageWidth=width, imageHeight=height)
    region = _part(page, "TextRegion", "r1", enclosing(list(outlines.values())))
    for number, line in enumerate(sorted(lines, key=lambda box: box.y), 1):
        element = _part(region, "TextLine", f"l{number}", outlines[line])
        for count, box in enumerate(lines[line], 1):
            word = _part(element, "Word", f"l{number}w{count}", box)
            SubElement(SubElement(word, "TextEquiv"), "Unicode").text = _NOT_IN_XML.sub("", words[box].word)
            if words[box].note:
                word.set("comments", _NOT_IN_XML.sub("", words[box].note))
    indent(root)
    return tostring(root, "utf-8", xml_declaration=True)


def _part(parent: Element, tag: str, identifier: str, box: Box) -> Element:
    left, top, right, bottom = max(box.x, 0), max(box.y, 0), box.x + box.width, box.y + box.height
    part = SubElement(parent, tag, id=identifier)
    SubElement(part, "Coords", points=f"{left},{top} {right},{top} {right},{bottom} {left},{bottom}")
    return part
