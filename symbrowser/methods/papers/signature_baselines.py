"""The paper's baselines that describe a whole symbol by one short vector."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Image
from symbrowser.core.exhibits import Curves, Exhibit, HeatMap
from symbrowser.core.method import Matcher, Method, Pose
from symbrowser.core.parameters import Stage, parameter
from symbrowser.features.signatures import (
    generic_fourier,
    polar_ink,
    r_transform,
    smooth_ink,
    zernike_magnitudes,
)

_LOW_ORDERS = [(n, m) for n in range(3, 11) for m in range(n % 2, n + 1, 2)]
_HIGH_ORDERS = [(n, m) for n in range(10, 18) for m in range(n % 4, n + 1, 4)]


@dataclass(frozen=True)
class Signature(Method[Array]):
    """An item scores 1 / (1 + its distance from the query)."""

    norm: ClassVar[int] = 2
    entry: ClassVar[str]
    """What one value of the vector is."""
    meaning: ClassVar[str]

    @abstractmethod
    def transform(self, image: Image) -> Exhibit:
        """Show the step between the image and its vector."""

    def encode(self, features: Sequence[Array], dictionary: Arrays) -> Codes:
        return {"vectors": np.array(features, np.float32)}

    def matcher(self, codes: Codes, dictionary: Arrays, summary: Arrays) -> Matcher[Array]:
        return _SignatureMatcher(self, codes["vectors"])


@dataclass(frozen=True)
class _Polar(Signature):
    def transform(self, image: Image) -> Exhibit:
        return HeatMap(
            title="Polar image",
            caption="The ink, unrolled around its centroid. Turning the symbol only slides this sideways.",
            values=polar_ink(image),
            x_label="Angle (256 steps a turn)",
            y_label="Radius (64 steps)",
        )


@dataclass(frozen=True)
class ZernikeLow(_Polar):
    entry: ClassVar[str] = "Moment"
    meaning: ClassVar[str] = "How strong 32 broad patterns on a disc are: Zernike moments of orders 3 to 10."

    def describe(self, image: Image) -> Array:
        return zernike_magnitudes(polar_ink(image), _LOW_ORDERS)


@dataclass(frozen=True)
class ZernikeHigh(_Polar):
    entry: ClassVar[str] = "Moment"
    meaning: ClassVar[str] = "How strong 32 fine patterns on a disc are: Zernike moments of orders 10 to 17."

    def describe(self, image: Image) -> Array:
        return zernike_magnitudes(polar_ink(image), _HIGH_ORDERS)


@dataclass(frozen=True)
class GenericFourier(_Polar):
    radial: int = parameter(
        4, "Radial frequencies", "How finely the radius is resolved.", Stage.DESCRIBE, limits=(1, 16)
    )
    angular: int = parameter(
        9, "Angular frequencies", "How finely the angle is resolved.", Stage.DESCRIBE, limits=(1, 32)
    )

    norm: ClassVar[int] = 1
    entry: ClassVar[str] = "Frequency (angular within radial)"
    meaning: ClassVar[str] = "How the ink repeats outwards and around: the polar image's Fourier magnitudes."

    def describe(self, image: Image) -> Array:
        return generic_fourier(polar_ink(image), self.radial, self.angular).ravel()


@dataclass(frozen=True)
class RSignature(Signature):
    norm: ClassVar[int] = 1
    entry: ClassVar[str] = "Harmonic"
    meaning: ClassVar[str] = (
        "How the symbol's straightness repeats with direction: the R-transform's spectrum."
    )

    def describe(self, image: Image) -> Array:
        spectrum = np.abs(np.fft.rfft(r_transform(smooth_ink(image))))
        return spectrum[1:33] / spectrum[0]

    def transform(self, image: Image) -> Exhibit:
        transform = r_transform(smooth_ink(image))
        return Curves(
            title="R-transform",
            caption="Peaks mark the directions in which ink lines up: the squared Radon transform, summed.",
            series={"Symbol": transform},
            x=np.linspace(0, 180, len(transform), endpoint=False),
            x_label="Direction (degrees, clockwise)",
            y_label="Relative energy",
        )


class _SignatureMatcher(Matcher[Array]):
    def __init__(self, method: Signature, vectors: Array) -> None:
        self._method, self._vectors = method, vectors

    def scores(self, query: Array, pose: Pose) -> Array:
        return 1 / (1 + np.linalg.norm(self._vectors - query.astype(np.float32), self._method.norm, axis=1))

    def vectors(self, items: Array) -> Array:
        return self._vectors[items]

    def inspect(self, image: Image) -> list[Exhibit]:
        vector = self._curves("Descriptor", self._method.meaning, Symbol=self._method.describe(image))
        return [self._method.transform(image), vector]

    def compare(self, query: Image, hit: Image, pose: Pose) -> list[Exhibit]:
        ours, theirs = self._method.describe(query), self._method.describe(hit)
        distance = np.linalg.norm(ours - theirs, self._method.norm)
        name = "city-block" if self._method.norm == 1 else "Euclidean"
        caption = f"The closer the curves, the better the match. The score is 1 / (1 + {distance:.3f})"
        return [
            self._curves("Descriptors", f"{caption}, from their {name} distance.", Query=ours, Hit=theirs)
        ]

    def _curves(self, title: str, caption: str, **series: Array) -> Curves:
        return Curves(
            title=title, caption=caption, series=series, x_label=self._method.entry, y_label="Magnitude"
        )
