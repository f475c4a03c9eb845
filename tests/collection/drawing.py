"""Small pictures and files for these tests."""

import cv2
import numpy as np
from PIL import Image


def flag(width=90, height=60):
    """Black on white, and unlike itself under every turn and reflection."""
    image = np.full((height, width), 255, np.uint8)
    image[8:-8, 10:15] = 0
    image[8:13, 10:-20] = 0
    image[24:29, 10:40] = 0
    return image


def ring(side=64):
    return cv2.circle(np.full((side, side), 255, np.uint8), (side // 2, side // 2), side // 3, 0, 3)


def save(path, pixels=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = flag() if pixels is None else pixels
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(path, **options)
    return path


def fill(folder, *names):
    for name in names:
        save(folder / name)
    return folder


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path
