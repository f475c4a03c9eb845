"""Connectionist temporal classification: which frames of a line hold which letters of its text.

See Graves et al., "Connectionist Temporal Classification", 2006. Class 0 is the blank.
"""

import numpy as np

from symbrowser.core.arrays import Array
from symbrowser.core.kernels import exact_kernel

_FLOOR = 1e-12
"""No letter is impossible, so that a wrong label cannot zero every path."""


def occupancy(probabilities: Array, letters: Array) -> tuple[Array, float]:
    """Return the chance that each frame emits each of the letters, and the text's log-likelihood.

    `probabilities` is (frames, classes), and the result is (frames, letters); what a row lacks of 1 is the
    blank's. A text that is too long for the frames has zeros and minus infinity.
    """
    states = np.zeros(2 * len(letters) + 1, np.int64)
    states[1::2] = letters
    shares, likelihood = _forward_backward(probabilities[:, states].astype(np.float64) + _FLOOR, states)
    return shares[:, 1::2].astype(np.float32), float(likelihood)


@exact_kernel
def _forward_backward(emitted: Array, states: Array) -> tuple[Array, float]:
    frames, count = emitted.shape
    shares = np.zeros((frames, count))
    likelihood = 0.0
    for t in range(frames):
        # States that cannot reach the end in time are left out, or they would swamp those that can.
        for s in range(max(0, count - 2 * (frames - t)), min(count, 2 * t + 2)):
            arriving = 1.0
            if t:
                arriving = shares[t - 1, s] + (shares[t - 1, s - 1] if s else 0.0)
                if s > 1 and states[s] != states[s - 2]:
                    arriving += shares[t - 1, s - 2]
            shares[t, s] = arriving * emitted[t, s]
        total = shares[t].sum()
        if total == 0:
            return np.zeros((frames, count)), -np.inf
        shares[t] /= total
        likelihood += np.log(total)
    leaving = np.zeros(count + 2)
    leaving[max(0, count - 2) : count] = 1
    for t in range(frames - 1, -1, -1):
        total = (shares[t] * leaving[:count]).sum()
        if total == 0:
            return np.zeros((frames, count)), -np.inf
        for s in range(count):
            leaving[s] = leaving[s] / total if shares[t, s] > 1e-250 else 0.0
            shares[t, s] *= leaving[s]
            leaving[s] *= emitted[t, s]
        for s in range(count - 1):
            leaving[s] += leaving[s + 1]
            if s + 2 < count and states[s + 2] != states[s]:
                leaving[s] += leaving[s + 2]
    return shares, likelihood


def best_path(scores: Array) -> tuple[Array, Array]:
    """Return the likeliest class of each frame, without repeats and blanks, and the frames of those."""
    path = scores.argmax(axis=1)
    frames = np.flatnonzero((path != 0) & (np.diff(path, prepend=0) != 0))
    return path[frames], frames
