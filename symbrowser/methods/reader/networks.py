"""Runs the shipped convolutional networks. `resources/models/README.md` describes them."""

import threading

import cv2
import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.resources import resource

_idle: dict[str, list[cv2.dnn.Net]] = {}
"""A network serves one thread at a time, and threads come and go, so loaded ones are lent out."""
_lock = threading.Lock()


def run_network(name: str, ink: Array) -> Array:
    """Return (channels, rows, columns) for one image."""
    with _lock:
        idle = _idle.setdefault(name, [])
        network = idle.pop() if idle else None
    if network is None:  # from memory, since OpenCV cannot open every path
        network = cv2.dnn.readNetFromONNX(np.fromfile(resource("models", f"{name}.onnx"), np.uint8))
    network.setInput(np.ascontiguousarray(ink[None, None], np.float32))
    outputs = network.forward()[0].copy()
    idle.append(network)
    return outputs


def see(strip: Array) -> Array:
    """Return (frames, features): the shapes that the reader's eye finds along a strip."""
    return np.ascontiguousarray(run_network("reader-eye", strip)[:, 0].T)
