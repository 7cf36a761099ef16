"""Reach a Dask scheduler by its address, and pick the workers for an executor."""

import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

lazy import distributed

from k2ga_core.errors import K2GAError
from k2ga_core.studies.site import Site
from k2ga_core.studies.workers import OwnThreads, RelievedThreads, Workers
lazy from k2ga_core.studies import dask_workers

CONNECT_SECONDS = 4
WORKER_SECONDS = 4


@contextmanager
def connect(address: str | None) -> Iterator[Executor | None]:
    """An Executor on the cluster at `address`. With no address it is None, which means threads."""
    if not (address := (address or "").strip()):
        yield None
        return
    try:
        make_client = distributed.Client
    except ImportError as error:
        raise K2GAError('A cluster needs the dask extra: pip install "k2ga[dask]".') from error
    try:
        client = make_client(address, timeout=CONNECT_SECONDS, set_as_default=False)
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
        yield dask_workers.ExecutorOf(client)
    finally:
        client.close()


def open_workers(
    executor: Executor | None, material: object, threads: int | None, brief: bool
) -> Workers:
    """Workers whose tasks all see this material. `brief` tasks are many, and short."""
    site = Site(material)
    if executor is None:
        return (RelievedThreads if brief else OwnThreads)(threads, site)
    if "distributed" in sys.modules and (workers := dask_workers.workers_for(executor, site)):
        return workers
    if not isinstance(executor, Executor):
        raise K2GAError(
            f"executor must be a concurrent.futures.Executor, not {executor!r}. "
            "For a scheduler's address, use k2ga_core.studies.cluster.connect."
        )
    return Workers(executor, site)
