"""Reach a Dask scheduler by its address."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from k2ga_core.errors import K2GAError

CONNECT_SECONDS = 4
WORKER_SECONDS = 4


@contextmanager
def connect(address: str | None) -> Iterator[Executor | None]:
    """An Executor on the cluster at `address`. With no address it is None, which means threads."""
    if not (address := (address or "").strip()):
        yield None
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise K2GAError('A cluster needs the dask extra: pip install "k2ga[dask]".') from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # the type depends on what, if anything, is at that address
        raise K2GAError(
            f'Could not reach a Dask scheduler at "{address}". Check that `dask scheduler` is '
            "running there, and give the address that it prints, such as tcp://127.0.0.1:8786."
        ) from error
    try:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise K2GAError(
                f'The scheduler at "{address}" has no workers. Start one: dask worker {address}'
            ) from error
        yield client.get_executor(pure=False)
    finally:
        client.close()
