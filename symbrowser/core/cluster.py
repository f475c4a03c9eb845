"""A Dask cluster as an executor for the parallel map: the program's only use of the network."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from symbrowser.core.errors import SymbrowserError

_CONNECT_SECONDS = 10


@contextmanager
def cluster_executor(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise SymbrowserError("Clusters need Dask: install symbrowser's 'cluster' extra.") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SymbrowserError(f"No Dask scheduler answers at {address}. Check the address.") from error
    with client:
        # Tasks are all different, so hashing them to find repeats would be wasted.
        yield client.get_executor(pure=False)
