"""Small pages whose contents are known exactly."""

import cv2
import numpy as np

from symbrowser.collection.opening import open_collection
from symbrowser.core.geometry import Box
from symbrowser.samples.symbol_sample import draw_symbol
from symbrowser.search.building import index_pages
from symbrowser.search.model import Search
from symbrowser.synthesis.hands import random_hand, write_word
from tests.support import save_image


def paper(width=640, height=420):
    return np.full((height, width), 255, np.uint8)


def paste(page, picture, x, y):
    """Add a picture centred on (x, y), and return its box."""
    height, width = picture.shape
    box = Box(x - width // 2, y - height // 2, width, height)
    np.minimum(box.crop(page), picture, out=box.crop(page))
    return box


def stamp(page, name, x, y, size=70, **pose):
    return paste(page, draw_symbol(name, size, **pose), x, y)


def write(page, text, x, y, size=0.6):
    cv2.putText(page, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, 0, 1, cv2.LINE_AA)


def indexed(folder, *pages, kind="symbols", method=None):
    for number, page in enumerate(pages, 1):
        save_image(folder / f"{number}.png", page)
    return index_pages(open_collection(folder), method, kind=kind)


def boxed(pages, box, position=0, **fields):
    return Search((pages.boxed(position, box),), **fields)


def hit_on(review, box, position=0):
    return next(hit for hit in review.best(99) if hit.position == position and iou(hit.box, box) > 0.5)


def iou(first, second):
    """By counting pixels, so that it shares nothing with the program's own."""
    masks = np.zeros((2, max(first.y + first.height, second.y + second.height), 4000), bool)
    first.crop(masks[0])[:] = second.crop(masks[1])[:] = True
    return masks.all(axis=0).sum() / masks.any(axis=0).sum()


def are_at(hits, boxes, least=0.6):
    """Whether the hits are exactly at these boxes, in any order."""
    return len(hits) == len(boxes) and all(any(iou(hit.box, box) > least for hit in hits) for box in boxes)


def lamps_and_motors():
    """Return a page, its four lamps' boxes, and those of three motors, which look a little like them."""
    page = paper()
    lamps = [stamp(page, "lamp", 80 + 150 * at, 100, angle=90 * at) for at in range(4)]
    return page, lamps, [stamp(page, "motor", 120 + 190 * at, 300) for at in range(3)]


def letter(lines, seed=0):
    """Return a handwritten page, and each word with its box."""
    rng = np.random.default_rng(seed)
    hand, words = random_hand(np.random.default_rng(1)), []
    pictures = [[write_word(text, hand, rng) for text in line.split()] for line in lines]
    tallest = max(len(picture) for line in pictures for picture in line)
    widest = max(sum(picture.shape[1] + 40 for picture in line) for line in pictures)
    page = paper(widest + 80, (tallest + 10) * len(lines) + 80)
    for row, (line, written) in enumerate(zip(lines, pictures, strict=True)):
        x = 40
        for text, picture in zip(line.split(), written, strict=True):
            darkness = (255.0 - picture).sum(axis=1) ** 3
            middle = round(darkness @ np.arange(len(picture)) / darkness.sum())
            y = 40 + (tallest + 10) * row + tallest // 2 + len(picture) // 2 - middle
            words.append((text, paste(page, picture, x + picture.shape[1] // 2, y)))
            x += picture.shape[1] + 40
    return page, words


LETTER = (
    "orders for the company",
    "with the regiment and",
    "send letters with orders",
    "and the company march",
    "regiment under orders",
)


def transcribe(path, page, words, form="words"):
    """Write PAGE XML with 'words' or only 'lines', or 'alto' with a string a line."""
    lines, parts = [], []
    for text, box in words:
        if not lines or box.x < lines[-1][-1][1].x:
            lines.append([])
        lines[-1].append((text, box))

    def outlined(tag, text, left, top, right, bottom, inner=""):
        coords = f'<Coords points="{left},{top} {right},{top} {right},{bottom} {left},{bottom}"/>'
        return f"<{tag}>{coords}{inner}<TextEquiv><Unicode>{text}</Unicode></TextEquiv></{tag}>"

    for line in lines:
        edges = np.array([(b.x, b.y, b.x + b.width, b.y + b.height) for _, b in line])
        (left, top), (right, bottom), text = (
            edges[:, :2].min(0),
            edges[:, 2:].max(0),
            " ".join(t for t, _ in line),
        )
        inner = "".join(outlined("Word", t, *it) for (t, _), it in zip(line, edges, strict=True))
        place = f'HPOS="{left}" VPOS="{top}" WIDTH="{right - left}" HEIGHT="{bottom - top}"'
        parts.append(
            f'<TextLine><String CONTENT="{text}" {place}/></TextLine>'
            if form == "alto"
            else outlined("TextLine", text, left, top, right, bottom, inner * (form == "words"))
        )
    height, width = page.shape
    if form == "alto":
        document = (
            f'<alto><Layout><Page WIDTH="{width}" HEIGHT="{height}">{"".join(parts)}</Page></Layout></alto>'
        )
    else:
        document = f'<PcGts><Page imageWidth="{width}" imageHeight="{height}">{"".join(parts)}</Page></PcGts>'
    path.parent.mkdir(exist_ok=True)
    path.write_text(document, "utf-8")
