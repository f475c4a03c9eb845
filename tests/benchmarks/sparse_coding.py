"""OMP and K-SVD against their peers, on unit SCIP descriptors with 512 atoms and an error bound of 0.1."""

from functools import partial

import numpy as np
import spams
from sklearn.linear_model import orthogonal_mp_gram

from symbrowser import ksvd, omp, open_collection
from symbrowser.core.arrays import unit_rows
from symbrowser.core.parallel import thread_count
from symbrowser.indexing.method_steps import describe_all
from symbrowser.methods.registry import make_method
from symbrowser.samples.symbol_sample import symbol_names
from tests.benchmarks.measure import Row, best_seconds
from tests.support import symbol

ATOMS, EPSILON, TRAINING, HELD_OUT = 512, 0.1, 40_000, 20_000


def descriptors(data):
    if data:
        images = [item.load() for item in open_collection(data / "symbols" / "circuits").items]
    else:
        images = [symbol(name, seed) for name in symbol_names() for seed in range(16)]
    order = np.random.default_rng(0).permutation(len(images))
    features = describe_all(make_method("scip-ksvd"), order, images.__getitem__)
    signals = unit_rows(np.concatenate([one.descriptors for one in features]))
    return signals[:TRAINING], signals[-HELD_OUT:]


def run(data):
    training, held_out = descriptors(data)
    yield from coding(held_out, ksvd(training, ATOMS, epsilon=EPSILON))
    yield from learning(training, held_out)


def coding(signals, atoms):
    few = signals[:500].astype(float)
    exact = atoms.astype(float)
    peer = {"eps": EPSILON**2, "L": signals.shape[1], "numThreads": thread_count()}
    ours = len(signals) / best_seconds(lambda: omp(signals, atoms, epsilon=EPSILON), 5)
    by_spams = len(signals) / best_seconds(lambda: spams.omp(signals.T, atoms.T, **peer), 5)
    by_sklearn = len(few) / best_seconds(
        lambda: orthogonal_mp_gram(
            exact @ exact.T, exact @ few.T, tol=EPSILON**2, norms_squared=np.ones(len(few))
        )
    )
    yield Row("OMP", ours, "signals a second")
    yield Row("OMP against SPAMS", ours / by_spams, "times as fast")
    yield Row("OMP against scikit-learn", ours / by_sklearn, "times as fast")


def learning(training, held_out):
    """For a short and a long run of SPAMS, time the fewest iterations of ours that code as sparsely."""

    def sparsity(atoms):
        return omp(held_out, atoms, epsilon=EPSILON).nnz / len(held_out)

    def theirs(batches):
        # Mode 4 is the same problem: the fewest atoms within an error bound.
        options = {
            "K": ATOMS,
            "mode": 4,
            "lambda1": EPSILON**2,
            "numThreads": thread_count(),
            "verbose": False,
        }
        return spams.trainDL(training.T, iter=batches, batchsize=512, **options).T

    def ours(iterations):
        return ksvd(training, ATOMS, epsilon=EPSILON, iterations=iterations)

    for batches in (50, 200):
        target = sparsity(theirs(batches))
        iterations = next(
            (count for count in (2, 3, 4, 6, 8, 10, 14, 20, 28, 40) if sparsity(ours(count)) <= target), None
        )
        what = f"Learning to the {target:.1f} atoms a signal of {batches} batches of SPAMS trainDL"
        if iterations is None:
            yield Row(f"{what}: not reached", sparsity(ours(40)), "atoms a signal")
        else:
            our_seconds = best_seconds(partial(ours, iterations), 2)
            yield Row(what, our_seconds, "s")
            yield Row(
                "The same, against SPAMS",
                best_seconds(partial(theirs, batches), 2) / our_seconds,
                "times as fast",
            )
