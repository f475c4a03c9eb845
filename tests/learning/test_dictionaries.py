import numpy as np
import pytest

from symbrowser.core.arrays import unit_rows
from symbrowser.core.errors import Cancelled, UsageError
from symbrowser.learning.kmeans import kmeans
from symbrowser.learning.ksvd import ksvd
from symbrowser.learning.omp import omp
from tests.support import Listener


def planted(seed, count=3000):
    rng = np.random.default_rng(seed)
    atoms = unit_rows(rng.normal(size=(40, 20)))
    signals = np.einsum("ij,ijk->ik", rng.normal(size=(count, 3)), atoms[rng.integers(40, size=(count, 3))])
    return atoms, signals + 0.01 * rng.normal(size=signals.shape)


def error(signals, atoms):
    return np.linalg.norm(signals - omp(signals, atoms, max_atoms=3) @ atoms)


@pytest.mark.parametrize("exact", [False, True])
def test_ksvd_recovers_a_planted_dictionary(exact):
    atoms, signals = planted(0)
    learned = ksvd(signals, 40, max_atoms=3, iterations=40, exact=exact)
    assert np.mean(np.abs(atoms @ learned.T).max(axis=1) > 0.99) >= 0.9


def test_one_exact_atom_is_the_first_singular_vector():
    signals = planted(0, 200)[1]
    atom = ksvd(signals, 1, max_atoms=1, iterations=1, exact=True)[0]
    assert abs(atom @ np.linalg.svd(signals)[2][0]) == pytest.approx(1, abs=1e-4)


def test_the_seed_decides_and_threads_do_not(monkeypatch):
    def learn(threads, seed):
        monkeypatch.setenv("SYMBROWSER_THREADS", threads)
        return ksvd(planted(0, 7000)[1], 40, epsilon=0.3, iterations=3, seed=seed)

    assert np.array_equal(learn("1", 0), learn("3", 0))
    assert not np.array_equal(learn("1", 0), learn("1", 1))


def test_enriching_learns_the_new_and_keeps_the_old():
    old_signals, new_signals = planted(0)[1], planted(1)[1]
    old = ksvd(old_signals, 40, max_atoms=3, iterations=20)
    both = ksvd(new_signals, 80, max_atoms=3, iterations=20, start=old)
    assert both[:40] == pytest.approx(old, abs=1e-6)
    assert error(new_signals, both) < 0.6 * error(new_signals, old)
    # Greedy coding may take a wrong turn among more atoms, so the error can rise a little.
    assert error(old_signals, both) < 1.2 * error(old_signals, old)
    assert len(ksvd(new_signals, 40, max_atoms=3, iterations=1, start=old)) == 50


def test_few_distinct_signals_give_fewer_unit_atoms_and_a_note():
    listener = Listener()
    atoms = ksvd(np.tile(2 * np.eye(5), (3, 1)), 512, epsilon=0.1, progress=listener)
    assert np.linalg.norm(atoms, axis=1) == pytest.approx(np.ones(5))
    assert "5 atoms, not 512" in listener.notes[0]


def test_convergence_is_reported_and_cancel_is_heard():
    listener, curve = Listener(), []
    listener.measure = lambda _, value: curve.append(value)
    ksvd(planted(0)[1], 40, epsilon=0.2, progress=listener)
    assert len(curve) == 10 and curve[-1] < 0.85 * curve[0]
    with pytest.raises(Cancelled):
        ksvd(planted(0)[1], 40, epsilon=0.2, progress=Listener("Learning the dictionary"))


@pytest.mark.parametrize(("signals", "options"), [(np.eye(3), {}), (np.zeros((3, 3)), {"epsilon": 0.1})])
def test_ksvd_refuses_what_it_cannot_learn_from(signals, options):
    with pytest.raises(UsageError):
        ksvd(signals, 2, **options)


def test_kmeans_finds_the_means_and_keeps_its_start():
    points = np.array([[0.0], [1], [10], [11], [30], [32]])
    assert sorted(kmeans(points[:4], 2).ravel()) == [0.5, 10.5]
    assert kmeans(points[2:], 2, start=np.array([[9.0]])).ravel().tolist() == [9, 31]
