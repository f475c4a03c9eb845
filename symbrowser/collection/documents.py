"""Reads the text and XML files that come with images, within limits and with errors that name them."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from symbrowser.collection.limits import MAX_TEXT_BYTES, MAX_XML_BYTES
from symbrowser.collection.listing import File, reason_for
from symbrowser.core.errors import SymbrowserError


class DocumentError(SymbrowserError):
    """A file of labels or boxes that cannot be trusted."""

    def __init__(self, file: File, cause: str, remedy: str = "Correct it", line: int | None = None) -> None:
        super().__init__(f"{file.name}{f', line {line}' if line else ''}: {shortened(cause)}. {remedy}.")


def shortened(text: str) -> str:
    """Keep a message to one readable line, whatever it quotes from a file."""
    text = " ".join(text.split())
    return text if len(text) <= 240 else f"{text[:120]}…{text[-120:]}"


def read_text(file: File, limit: int = MAX_TEXT_BYTES) -> str:
    try:
        return _read_bytes(file, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DocumentError(file, "it is not UTF-8 text", "Save it as UTF-8") from error


def read_lines(file: File) -> list[tuple[int, str]]:
    """Return the lines that are not blank, stripped, with their numbers."""
    lines = enumerate(read_text(file).splitlines(), 1)
    return [(number, line.strip()) for number, line in lines if line.strip()]


def read_xml(file: File) -> Element:
    try:
        return fromstring(_read_bytes(file, MAX_XML_BYTES))
    except DefusedXmlException as error:
        raise DocumentError(file, "it declares XML entities", "Export it without them") from error
    except (ParseError, LookupError, ValueError) as error:
        raise DocumentError(file, f"it is not valid XML ({error})", "Export it again") from error


def _read_bytes(file: File, limit: int) -> bytes:
    try:
        if file.size() <= limit:
            with file.open() as stream:
                return stream.read()
    except Exception as error:  # a damaged zip raises errors of many types
        raise DocumentError(file, reason_for(error), "Replace it") from error
    raise DocumentError(file, f"it is larger than {limit // 10**6} MB", "Split it")
