"""Writes the trained networks as the program reads them."""

import copy
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from networks import LineFinder, Reader
from torch import nn

from symbrowser.core.arrays import Array
from symbrowser.features.text_strips import HEIGHT
from symbrowser.learning.ctc import best_path
from symbrowser.learning.pca import principal_axes
from symbrowser.methods.reader.alphabet import FIRST_LETTER, LETTER_OUTPUTS
from symbrowser.methods.reader.glyphs import LOOK_SIZE
from symbrowser.methods.reader.head import Head


def export_reader(reader: Reader, strips: Sequence[Array], folder: Path) -> None:
    """The eye goes to ONNX for OpenCV. The head goes to plain matrices, which NumPy can train further."""
    _save_onnx(reader.eye, (HEIGHT, 256), folder / "reader-eye.onnx")
    fused = [nn.utils.fuse_conv_bn_eval(context[0], context[1]) for context in reader.head]
    arrays = {}
    for number, convolution in enumerate([*fused, reader.outputs]):
        arrays[f"weights {number}"] = convolution.weight[:, :, 0].permute(2, 1, 0).flatten(0, 1)
        arrays[f"biases {number}"] = convolution.bias
    head = {name: it.detach().half().numpy() for name, it in arrays.items()}
    np.savez(folder / "reader-head.npz", **head, **_look_axes(reader, Head(head), strips))


@torch.no_grad()
def _look_axes(reader: Reader, head: Head, strips: Sequence[Array]) -> dict[str, Array]:
    """Find the directions in which letters differ most, by which a hit's letter forms are compared."""
    at_letters = []
    for strip in strips:
        done = head.forward([reader.eye(torch.from_numpy(strip)[None, None])[0, :, 0].T.numpy()])
        letters, frames = best_path(done.outputs[:, LETTER_OUTPUTS])
        at_letters.append(done.hidden[frames[letters >= FIRST_LETTER]])
    mean, axes = principal_axes(np.concatenate(at_letters), LOOK_SIZE, whitening=0.5)
    return {"look mean": mean, "look axes": axes}


def export_line_finder(finder: LineFinder, folder: Path) -> None:
    _save_onnx(finder, (256, 256), folder / "line-finder.onnx")


def _save_onnx(network: nn.Module, shape: tuple[int, int], path: Path) -> None:
    plain = copy.deepcopy(network).eval().to(memory_format=torch.contiguous_format)
    free = {"ink": {2: "height", 3: "width"}}
    torch.onnx.export(
        plain, (torch.zeros(1, 1, *shape),), path, input_names=["ink"], dynamic_axes=free, dynamo=False
    )
