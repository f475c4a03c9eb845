"""Recognises what this program has exported, so that it is never taken for input."""

import zipfile

from symbrowser.collection.decoding import pdf
from symbrowser.collection.decoding.frames import reading
from symbrowser.collection.listing import File
from symbrowser.core.errors import ImageError
from symbrowser.core.files import EXPORT_MARK

_HEAD_BYTES = 8192
"""PNG, SVG, XML and JSON exports carry the mark within this much."""
_OUR_HEADERS = (
    b"name,rank,page,x,y,width,height,score,",
    b"query,rank,page,x,y,width,height,score",
    b"query,rank,item,label,score",
    b"name,total",
    b"table,row,column,mean,",
)
MARKED_SUFFIXES = frozenset({".pdf", ".png", ".svg", ".zip", ".csv", ".json", ".xml"})


def is_own_export(file: File) -> bool:
    if file.suffix not in MARKED_SUFFIXES:
        return False
    try:
        with reading(file) as stream:
            if file.suffix == ".pdf":
                return pdf.creator(stream) == EXPORT_MARK
            if file.suffix == ".zip":
                return zipfile.ZipFile(stream).comment == EXPORT_MARK.encode()
            head = stream.read(_HEAD_BYTES)
    except ImageError:
        return False
    if file.suffix == ".csv":
        return head.removeprefix(b"\xef\xbb\xbf").startswith(_OUR_HEADERS)
    return EXPORT_MARK.encode() in head
