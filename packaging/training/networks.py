"""The two networks, as PyTorch trains them."""

import torch
from torch import Tensor, nn

from symbrowser.methods.reader.alphabet import LATIN, LETTER_OUTPUTS
from symbrowser.methods.reader.head import DILATIONS

WIDTH = 256


def layer(
    inputs: int, outputs: int, kernel: object = 3, stride: object = 1, **options: object
) -> nn.Sequential:
    options = {"padding": 1} | options
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, bias=False, **options),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class Reader(nn.Module):
    """The eye sees shapes and stays as it is shipped. The head sees words, and adapts to a collection."""

    def __init__(self) -> None:
        super().__init__()
        self.eye = nn.Sequential(
            layer(1, 32, 5, 2, padding=2),
            layer(32, 64, stride=2),
            Residual(layer(64, 64), layer(64, 64)),
            layer(64, 96, stride=(2, 1)),
            Residual(layer(96, 96), layer(96, 96)),
            layer(96, WIDTH, (5, 1), padding=0),
        )
        self.head = nn.ModuleList(
            layer(WIDTH, WIDTH, (1, 3), padding=(0, d), dilation=(1, d)) for d in DILATIONS
        )
        self.outputs = nn.Conv2d(WIDTH, LETTER_OUTPUTS.start + len(LATIN), 1)

    def forward(self, row: Tensor, within: Tensor) -> Tensor:
        """Read strips that lie side by side in one row; `within` is 0 for the frames between them."""
        x = self.eye(row)
        within = within.to(x.dtype)
        if self.training:
            # Dropout, with one mask for every 32 frames: a mask for each frame takes a tenth of the time.
            kept = (torch.rand(1, x.shape[3] // 32, WIDTH) > 0.1).to(x.dtype) / 0.9
            x = x * kept.repeat_interleave(32, dim=1).transpose(1, 2)[:, :, None]
        x = x * within
        for context in self.head:
            x = x + context(x) * within
        return self.outputs(x)[0, :, 0].T.float()


class LineFinder(nn.Module):
    """For each square of four pixels: whether a level or an upright line runs through it, and its size."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            layer(1, 16, 5, 2, padding=2), layer(16, 32, stride=2), Residual(layer(32, 32))
        )
        self.middle = nn.Sequential(layer(32, 64, stride=2), Residual(layer(64, 64), layer(64, 64)))
        self.coarse = nn.Sequential(
            layer(64, 96, stride=2),
            Residual(layer(96, 96), layer(96, 96, padding=2, dilation=2)),
            layer(96, 64, 1, padding=0),
        )
        self.rising = layer(64, 32)
        self.outputs = nn.Sequential(layer(32, 32), nn.Conv2d(32, 3, 1))

    def forward(self, ink: Tensor) -> Tensor:
        fine = self.fine(ink)
        middle = self.middle(fine)
        middle = middle + nn.functional.interpolate(self.coarse(middle), scale_factor=2)
        return self.outputs(fine + nn.functional.interpolate(self.rising(middle), scale_factor=2))
