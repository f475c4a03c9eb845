"""The method of "A similarity measure between vector sequences with application to handwritten word image
retrieval": each word is a semi-continuous HMM over shared Gaussians, and models are aligned state by state.

The poster leaves out how frames are reduced (here by PCA), the transitions (see `learning.baum_welch`) and
what two states with no Gaussian in common cost (here `_SIMILARITY_FLOOR` keeps it finite).
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array, Arrays, Codes, Image, Ragged, best_first, unit_rows
from symbrowser.core.exhibits import Atoms, AtomUse, Exhibit, States
from symbrowser.core.geometry import Box
from symbrowser.core.method import Matcher, Pose
from symbrowser.core.parallel import spans
from symbrowser.core.parameters import Stage, parameter
from symbrowser.core.progress import Progress
from symbrowser.features.word_normalisation import HEIGHT, ink_around, ink_image
from symbrowser.learning.baum_welch import StateWeights, baum_welch
from symbrowser.learning.gmm import Mixture, fit_mixture, relative_likelihoods
from symbrowser.learning.pca import principal_axes
from symbrowser.methods.papers.sliding_window import FramedWord, SlidingWindowMethod
from symbrowser.methods.word_alignment import AligningMatcher, Track

_DIMENSIONS = 32
_MOST_FRAMES = 40_000
_FRAMES_A_GAUSSIAN = 10
_ENRICHING_SHARE = 0.25
_SIMILARITY_FLOOR = 0.01
_LEVELS = 255
_PICTURE_WIDTH = 40
_WINDOWS_A_PICTURE = 6


@dataclass(frozen=True)
class Schmm(SlidingWindowMethod):
    gaussians: int = parameter(
        256, "Gaussians", "The size of the universal vocabulary.", Stage.TRAIN, limits=(2, 2048)
    )
    compression: float = parameter(
        0.4, "Compression factor", "A word's states for each of its frames.", Stage.ENCODE, limits=(0.02, 1)
    )
    iterations: int = parameter(
        2,
        "Baum-Welch iterations",
        "With none, each state takes an even share of the frames.",
        Stage.ENCODE,
        limits=(0, 50),
    )

    training_images = 1500

    def train(
        self,
        sample: Sequence[FramedWord],
        *,
        start: Arrays | None,
        rng: np.random.Generator,
        progress: Progress,
    ) -> Arrays:
        """Given `start`, its Gaussians stay as they are, and a quarter as many again are added."""
        frames = Ragged.of([framed.frames.vectors for framed in sample])
        chosen = rng.permutation(len(frames.values))[:_MOST_FRAMES]
        vectors = frames.values[chosen]
        centre, axes = (start["centre"], start["axes"]) if start else principal_axes(vectors, _DIMENSIONS)
        points = (vectors - centre) @ axes
        wanted = max(1, round(self.gaussians * _ENRICHING_SHARE)) if start else self.gaussians
        count = min(wanted, max(1, len(points) // _FRAMES_A_GAUSSIAN))
        if count < wanted:
            progress.note(f"The words have frames enough for {count} Gaussians, not {wanted}.")
        mixture = fit_mixture(
            points, count, rng=rng, start=_mixture(start) if start else None, progress=progress
        )

        def picture(gaussian: int) -> Image:
            distances = np.square(points - mixture.means[gaussian]) @ (1 / mixture.variances[gaussian])
            nearest = chosen[best_first(-distances, _WINDOWS_A_PICTURE)]
            owners = np.searchsorted(frames.offsets, nearest, side="right") - 1
            windows = map(_window, (sample[owner] for owner in owners), nearest - frames.offsets[owners])
            progress("Picturing the vocabulary", gaussian, len(mixture.means))
            return ink_image(np.mean(list(windows), axis=0))

        known = list(start["pictures"]) if start else []
        pictures = np.array(known + [picture(new) for new in range(len(known), len(mixture.means))])
        return {"centre": centre, "axes": axes, "pictures": pictures, **vars(mixture)}

    def model(self, writings: Sequence[FramedWord], dictionary: Arrays) -> StateWeights:
        """Train one HMM on one or more writings of a word."""
        sequences = [relative_likelihoods(_log_densities(framed, dictionary))[0] for framed in writings]
        lengths = [len(sequence) for sequence in sequences]
        states = np.clip(round(self.compression * np.mean(lengths)), 1, min(lengths))
        return baum_welch(sequences, states, dictionary["priors"], self.iterations)

    def encode(self, features: Sequence[FramedWord], dictionary: Arrays) -> Codes:
        return {"states": Ragged.of([_roots(self.model([framed], dictionary)) for framed in features])}

    def summarise(self, codes: Codes, dictionary: Arrays, *, progress: Progress) -> Arrays:
        """Count the words in which each Gaussian has at least a tenth of some state's weight."""
        states = codes["states"]
        usage = np.zeros(len(dictionary["priors"]), np.int64)
        for span in spans(len(states), 1024):
            progress("Counting Gaussians", span.start, len(states))
            peaks = np.array([states[item].max(axis=0) for item in range(span.start, span.stop)])
            usage += (peaks > _LEVELS * np.sqrt(0.1)).sum(axis=0)
        return {"usage": usage}

    def matcher(self, codes: Codes, dictionary: Arrays, summary: Arrays) -> Matcher[FramedWord]:
        return _SchmmMatcher(self, codes["states"], dictionary, summary["usage"])


class _SchmmMatcher(AligningMatcher[FramedWord]):
    noun = "state"

    def __init__(self, method: Schmm, states: Ragged, dictionary: Arrays, usage: Array) -> None:
        super().__init__(states)
        self._method, self._dictionary, self._usage = method, dictionary, usage

    def costs(self, elements: Array, query: Array) -> Array:
        """The Bhattacharyya distance between states' weights."""
        similarities = elements.astype(np.float32) @ (unit_rows(query.astype(np.float32)).T / _LEVELS)
        similarities *= 1 - _SIMILARITY_FLOOR
        similarities += _SIMILARITY_FLOOR
        return np.negative(np.log(similarities, out=similarities), out=similarities)

    def scores(self, query: FramedWord, pose: Pose) -> Array:
        return self.typed_scores([query])

    def typed_scores(self, renderings: Sequence[FramedWord]) -> Array:
        """One model learns from all the renderings, over the handwriting's own vocabulary."""
        return self.likeness(_roots(self._method.model(renderings, self._dictionary)))

    def track(self, image: Image) -> Track:
        framed = self._method.describe(image)
        fit = self._method.model([framed], self._dictionary)
        return Track(
            framed.word, _roots(fit), framed.frames.centres @ fit.occupancy / fit.occupancy.sum(axis=0)
        )

    def inspect(self, image: Image) -> list[Exhibit]:
        framed = self._method.describe(image)
        fit = self._method.model([framed], self._dictionary)
        frames_passed = np.append(0, np.cumsum(fit.occupancy.sum(axis=0)))
        states = States(
            title="States",
            caption="The word cut into parts, each a blend of the vocabulary's shapes (the states of a "
            "semi-continuous HMM, and their weights).",
            image=framed.word.image,
            boundaries=frames_passed / frames_passed[-1] * framed.word.ink.shape[1] - 0.5,
            weights=fit.weights,
        )
        return [*self._method.exhibits(framed), states]

    def atoms(self) -> Atoms:
        return Atoms(
            noun="Gaussian",
            caption="The shapes that words are made of: each Gaussian as the mean of its nearest windows.",
            pictures=self._dictionary["pictures"],
            polar=False,
            usage=self._usage,
        )

    def places(self, atom: int, load: Callable[[int], Image], count: int) -> list[AtomUse]:
        peaks = np.maximum.reduceat(self.sequences.values[:, atom], self.sequences.offsets[:-1]).astype(int)

        def place(item: int) -> AtomUse:
            image = load(item)
            framed = self._method.describe(image)
            frame = _log_densities(framed, self._dictionary)[:, atom].argmax()
            return AtomUse(item, framed.word.source_box(Box(*framed.frames.windows[frame]), image))

        return [place(int(item)) for item in best_first(peaks, count) if peaks[item]]


def _mixture(dictionary: Arrays) -> Mixture:
    return Mixture(dictionary["priors"], dictionary["means"], dictionary["variances"])


def _log_densities(framed: FramedWord, dictionary: Arrays) -> Array:
    points = (framed.frames.vectors - dictionary["centre"]) @ dictionary["axes"]
    return _mixture(dictionary).log_densities(points)


def _roots(fit: StateWeights) -> Array:
    """The weights' square roots as bytes, so that the Bhattacharyya similarity is a dot product."""
    return np.rint(np.sqrt(fit.weights) * _LEVELS).astype(np.uint8)


def _window(framed: FramedWord, frame: int) -> Array:
    centre = framed.frames.centres[frame], (HEIGHT - 1) / 2
    return ink_around(framed.word.ink, centre, _PICTURE_WIDTH, HEIGHT)
