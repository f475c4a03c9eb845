"""Runs a method once on a few generated images, so that its kernels are compiled before they are needed."""

from symbrowser.core.method import Pose
from symbrowser.core.progress import Progress
from symbrowser.methods.table import DEFAULTS, make_method
from symbrowser.retrieval.fitting import describe_all, fit_matcher, train_on
from symbrowser.samples.symbols import draw_symbol, symbol_names

_IMAGES = 8
_PIXELS = 64


def warm_up(progress: Progress) -> None:
    method = make_method(DEFAULTS["symbols"])
    features = describe_all(
        method, symbol_names()[:_IMAGES], lambda name: draw_symbol(name, _PIXELS), progress
    )
    dictionary = train_on(method, features, seed=0, progress=progress)
    fit_matcher(method, features, dictionary, progress).scores(features[0], Pose())
