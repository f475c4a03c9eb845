"""Runs a method once on a few generated images, so that its kernels are compiled before they are needed."""

import numpy as np

from symbrowser.core.method import Pose
from symbrowser.core.progress import Progress
from symbrowser.indexing.method_steps import describe_all, fit_matcher, train_on
from symbrowser.methods.registry import DEFAULTS, make_method
from symbrowser.synthesis.hands import random_hand, write_word

_SHAPES = "ABEGKRSW"


def warm_up(progress: Progress) -> None:
    method = make_method(DEFAULTS["symbols"])
    rng = np.random.default_rng(0)
    images = [write_word(letter, random_hand(rng), rng) for letter in _SHAPES]
    features = describe_all(method, images, lambda image: image, progress)
    dictionary = train_on(method, features, seed=0, progress=progress)
    fit_matcher(method, features, dictionary, progress).scores(features[0], Pose())
