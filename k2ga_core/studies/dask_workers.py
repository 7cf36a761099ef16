"""A study's tasks on a Dask cluster."""

import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from distributed import Client, WorkerPlugin, get_worker
from distributed.cfexecutor import ClientExecutor

from k2ga_core.errors import K2GAError
from k2ga_core.studies.site import Site
from k2ga_core.studies.workers import Workers

DESERTED_SECONDS = 120  # long enough for a lost worker to be replaced


class Delivery(WorkerPlugin):
    """Carries the table once to each worker, even one that joins or restarts midway.

    Scattered data would be lost with the workers that hold it. Removal stops the running tasks.
    """

    def __init__(self, site: Site) -> None:
        self.site = site

    def teardown(self, worker: object) -> None:
        self.site.stop()


def on_worker(delivery: str, task: Callable[..., Any], *arguments: Any) -> Any:
    held: Any = get_worker().plugins.get(delivery)
    return held and task(held.site, *arguments)  # nobody awaits a task whose study has ended


def client_of(executor: object) -> Client | None:
    """The Dask client behind an executor, if there is one."""
    client = executor._client if isinstance(executor, ClientExecutor) else executor
    return client if isinstance(client, Client) else None


class DaskWorkers(Workers):
    def __init__(self, client: Client, site: Site, executor: object) -> None:
        options = executor._kwargs if isinstance(executor, ClientExecutor) else {}
        super().__init__(client.get_executor(**options | {"pure": False}), site)
        self._client, self._delivery = client, f"k2ga-{uuid.uuid4().hex}"
        self._staffed = time.monotonic()

    def __enter__(self) -> Workers:
        try:
            self._client.register_plugin(Delivery(self.site), name=self._delivery)
        except Exception as error:  # a worker may raise anything while it unpacks
            self._release()
            raise K2GAError(
                f"The cluster could not take the table: {error}. The scheduler and each worker "
                "need this version of K2GA."
            ) from error
        return self

    def check(self) -> None:
        workers = None
        if self._client.status == "running":
            with suppress(OSError):
                workers = self._client.nthreads()
        if workers is None:
            raise K2GAError("The connection to the Dask scheduler was lost.")
        if workers:
            self._staffed = time.monotonic()
        elif time.monotonic() - self._staffed > DESERTED_SECONDS:
            raise K2GAError(f"The Dask cluster has had no worker for {DESERTED_SECONDS} seconds.")

    def _submit(self, task: Callable[..., Any], *arguments: Any) -> Future:
        # Bound beforehand, since Dask rebuilds the containers among a task's arguments.
        return self.executor.submit(partial(on_worker, self._delivery, task, *arguments))

    def _release(self) -> None:
        if self._client.status == "running":
            with suppress(OSError, ValueError):  # a worker that has just died, or no delivery
                self._client.unregister_worker_plugin(self._delivery)
