import numpy as np
import pytest
from distributed import LocalCluster

from symbrowser import Query, build_index, open_collection
from symbrowser.core.cluster import cluster_executor
from symbrowser.indexing.cache.folders import clear_cache
from tests.support import SYMBOL_CLASSES, Listener, symbol, write_symbols

# Dask leaves sockets for the collector, and warns about the worker that we kill.
pytestmark = pytest.mark.filterwarnings("ignore")


def test_a_cluster_gives_the_local_index_even_when_a_worker_dies(tmp_path):
    collection = open_collection(write_symbols(tmp_path / "symbols", SYMBOL_CLASSES, 16))
    query = Query((symbol("lamp", 99),))
    local = build_index(collection)
    expected = local.scores(query)
    clear_cache()
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path / "dask"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        victim = cluster.workers[0].process.process
        killed = []

        class Killer(Listener):
            def __call__(self, stage, done, total):
                if stage == "Coding images" and not killed:
                    killed.append(done < total)
                    cluster.sync(victim.kill)

        with cluster_executor(cluster.scheduler_address) as executor:
            remote = build_index(
                collection, dictionary=local.dictionary, executor=executor, progress=Killer()
            )
        assert killed == [True]
        assert sum(prefix.state_counts["memory"] for prefix in cluster.scheduler.task_prefixes.values()) >= 14
    np.testing.assert_array_equal(remote.scores(query), expected)
