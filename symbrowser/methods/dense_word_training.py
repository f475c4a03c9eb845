"""Learns, without labels, what strokes look like and how two writings of one word differ."""

from collections.abc import Sequence

import cv2
import numpy as np

from symbrowser.core.arrays import Array, Arrays, unit_rows
from symbrowser.core.parallel import parallel_map
from symbrowser.core.progress import Progress
from symbrowser.features.word_normalisation import Word, normalise_word
from symbrowser.features.word_patches import word_patches
from symbrowser.learning.invariance import invariant_axes, scatter
from symbrowser.learning.kmeans import kmeans
from symbrowser.learning.pca import principal_axes
from symbrowser.matching.dtw import Steps, warping_path
from symbrowser.methods.dense_word_codes import WordCoder, X, codes_of
from symbrowser.methods.dense_word_ranking import column_costs, similar_words
from symbrowser.synthesis.hands import random_hand, write_word

f32 = np.float32


def distort(ink, rng):
    a=X['amt'];h,w=ink.shape;sx=np.exp(rng.normal(0,.15*a));W=max(4,int(w*sx))
    x,y=np.meshgrid(np.arange(W,dtype=f32),np.arange(h,dtype=f32)-31.5)
    fld=lambda s:cv2.resize(rng.normal(0,s,(4,W//20+2)).astype(f32),(W,h),interpolation=cv2.INTER_CUBIC)
    XX=x*f32(w/W)+f32(rng.normal(0,.15*a))*y+fld(1.5*a);Y=31.5+y*f32(np.exp(rng.normal(0,.18*a)))+f32(rng.normal(0,2.5*a))+fld(1.5*a)
    o=cv2.remap(ink,XX,Y,cv2.INTER_LINEAR)
    t=rng.random()
    if t<.33:o=cv2.dilate(o,np.ones((2,2),np.uint8))
    elif t<.66:o=(cv2.erode(o,np.ones((2,2),np.uint8))*.8+.2*o)
    return o


def learn_atoms(sample, rng, progress):
    histograms = np.concatenate([word_patches(word.ink).histograms for word in sample[:150]])
    histograms = rng.permutation(histograms)[:16000]
    mean, axes = principal_axes(histograms, X["pd"], X["pw"])
    d = {"patch_mean": mean, "patch_axes": axes}
    d["atoms"] = unit_rows(kmeans(WordCoder(d).directions(histograms), X["K"], iterations=4, seed=rng, progress=progress))
    return d


def differences(coder, pairs):
    rows = []
    for one, other in pairs:
        path, _ = warping_path(column_costs(coder.projected(one), coder.projected(other)), Steps(1, 0.02))
        rows.append(one[path[:, 0]] - other[path[:, 1]])
    return scatter(np.concatenate(rows)) / 2


def hand_pairs(n, rng):
    out = []
    for _ in range(n):
        text = "".join(rng.choice(list("abcdefghiklmnoprstuvwyaeinorsteeta"), 5))
        out.append([normalise_word(write_word(text, random_hand(rng), rng)).ink for _ in range(2)])
    return out


def prepare(sample, rng, progress):
    sample = [sample[i] for i in rng.permutation(len(sample))]
    d = learn_atoms(sample, rng, progress)
    coder = WordCoder(d)
    pooled = list(parallel_map(lambda word: coder.pooled(word.ink), sample))
    rows = np.concatenate(pooled[:400])
    d["column_mean"], d["column_axes"] = principal_axes(rows, X["D"])
    spread = scatter(rows - d["column_mean"])
    sd = sh = 0 * spread
    if X["nd"]:
        sd = differences(coder, [(p, coder.pooled(distort(w.ink, rng))) for p, w in zip(pooled[: X["nd"]], sample)])
    if X["nh"]:
        sh = differences(coder, [(coder.pooled(a), coder.pooled(b)) for a, b in hand_pairs(X["nh"], rng)])
    return d, pooled, spread, sd, sh


def finish(d, pooled, spread, sd, sh, progress):
    d = dict(d)
    coder = WordCoder(d)
    prior = X["wd"] * sd + X["wh"] * sh
    if prior.any():
        d["column_axes"] = invariant_axes(spread, prior, X["D"], X["reg"])
    for _ in range(X["rounds"]):
        near, scores = similar_words(codes_of([coder.projected(p) for p in pooled]), 10, progress)
        near = near[:, : X["k"]]
        pairs = sorted((-scores[i, r], i, j) for i in range(len(near)) for r, j in enumerate(near[i]) if i < j and i in near[j])
        pairs = pairs[: int(X["share"] * len(near))]
        sn = differences(coder, [(pooled[i], pooled[j]) for _, i, j in pairs])
        d["column_axes"] = invariant_axes(spread, prior + X["wn"] * sn, X["D"], X["reg"])
    return d


def learn_words(sample: Sequence[Word], start: Arrays | None, rng: np.random.Generator, progress: Progress) -> Arrays:
    return finish(*prepare(sample, rng, progress), progress)
