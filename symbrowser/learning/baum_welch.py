"""Baum-Welch for a semi-continuous, left-to-right hidden Markov model.

All states share one set of Gaussians, so a model is only each state's weights over them. A state either
repeats or hands over to the next, with fixed and equal odds; every path starts in the first state and
ends in the last. All paths of a sequence are then equally likely beforehand.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from symbrowser.core.arrays import Array, offsets_of
from symbrowser.core.kernels import exact_kernel


@dataclass(frozen=True)
class StateWeights:
    weights: Array
    """(states, Gaussians); each row sums to one."""
    occupancy: Array
    """(frames, states): the chance that a frame is in a state, for all the sequences end to end."""
    log_likelihoods: list[float]
    """Before each update, summed over the paths, and without the constant of their equal odds."""


def baum_welch(sequences: Sequence[Array], states: int, prior: Array, iterations: int) -> StateWeights:
    """Train one model, starting from an even split of each sequence among the states.

    A sequence is (frames, Gaussians) positive likelihoods, with at least `states` frames. Scaling a
    frame's likelihoods changes nothing but `log_likelihoods`. `prior` gives the weights to start from.
    """
    likelihoods = np.concatenate(sequences)
    offsets = offsets_of([len(sequence) for sequence in sequences])
    occupancy = np.concatenate([_even_split(len(sequence), states) for sequence in sequences])
    weights = np.tile(prior, (states, 1))
    emissions = likelihoods @ weights.T
    history = []
    for iteration in range(iterations + 1):
        if iteration:
            emissions = likelihoods @ weights.T
            history.append(_forward_backward(emissions, offsets, occupancy))
        weights *= (occupancy / emissions).T @ likelihoods
        weights /= weights.sum(axis=1, keepdims=True)
        # No weight may reach zero: a frame that no state can emit would make every path impossible.
        np.maximum(weights, 1e-12, out=weights)
    return StateWeights(weights, occupancy, history)


def _even_split(frames: int, states: int) -> Array:
    """Return (frames, states): how much of each frame lies in each of equal parts."""
    passed = np.clip(np.linspace(0, frames, states + 1) - np.arange(frames)[:, None], 0, 1)
    return np.diff(passed, axis=1).astype(np.float32)


@exact_kernel
def _forward_backward(emissions: Array, offsets: Array, occupancy: Array) -> float:
    """Fill `occupancy`, and return the log-likelihood. Each frame's forward values are rescaled."""
    states = emissions.shape[1]
    forward = np.zeros((len(emissions), states + 1))  # the last column stays zero, and serves as state -1
    scales = np.empty(len(emissions))
    log_likelihood = 0.0
    for sequence in range(len(offsets) - 1):
        start, end = offsets[sequence], offsets[sequence + 1]
        for t in range(start, end):
            scale = 0.0
            # Only states from which the last can still be reached, so rescaling favours no dead end.
            for state in range(max(0, states - (end - t)), min(states, t - start + 1)):
                arriving = forward[t - 1, state] + forward[t - 1, state - 1] if t > start else 1.0
                forward[t, state] = max(arriving * emissions[t, state], 1e-250)
                scale += forward[t, state]
            for state in range(states):
                forward[t, state] /= scale
            scales[t] = scale
            log_likelihood += np.log(scale)
        backward = np.zeros(states + 1)
        backward[states - 1] = 1.0
        for t in range(end - 1, start - 1, -1):
            for state in range(states):
                occupancy[t, state] = forward[t, state] * backward[state]
                backward[state] *= emissions[t, state] / scales[t] if forward[t, state] > 0 else 0.0
            for state in range(states):
                backward[state] += backward[state + 1]
    return log_likelihood
