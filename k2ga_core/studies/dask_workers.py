"""A study's tasks on a Dask cluster."""

import time
import uuid
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from typing import Any

from distributed import Client, WorkerPlugin, get_worker
from distributed.cfexecutor import ClientExecutor

from k2ga_core.errors import K2GAError
from k2ga_core.studies.site import Site
from k2ga_core.studies.workers import Workers

ANSWER_SECONDS = 20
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


class ExecutorOf(ClientExecutor):
    """A client's executor that says which client it is of."""

    def __init__(self, client: Client) -> None:
        super().__init__(client, pure=False)
        self.client = client


def workers_for(executor: object, site: Site) -> Workers | None:
    """Workers that deliver the table once, if this is Dask's and its scheduler can be reached."""
    if isinstance(executor, Client):
        executor = ExecutorOf(executor)
    if isinstance(executor, ExecutorOf):
        return DaskWorkers(executor, site, executor.client, borrowed=True)
    if not isinstance(executor, ClientExecutor):
        return None
    # Dask's own executor does not name its client, so a worker is asked for the scheduler.
    try:
        address = executor.submit(scheduler_address, uuid.uuid4().hex).result(ANSWER_SECONDS)
        with suppress(ValueError):  # there is no current client
            if (current := Client.current()).scheduler.address == address:
                return DaskWorkers(executor, site, current, borrowed=True)
        client = Client(address, timeout=ANSWER_SECONDS, set_as_default=False)
    except Exception:  # whatever is wrong, the tasks can still carry the table, or will say why not
        return None
    return DaskWorkers(executor, site, client, borrowed=False)


def scheduler_address(_: str) -> str:
    """The argument keeps Dask from answering with an earlier task's result."""
    return get_worker().scheduler.address


class DaskWorkers(Workers):
    def __init__(self, executor: Executor, site: Site, client: Client, borrowed: bool) -> None:
        super().__init__(executor, site)
        self._client, self._borrowed = client, borrowed
        self._delivery, self._staffed = f"k2ga-{uuid.uuid4().hex}", time.monotonic()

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
        if not self._borrowed:
            self._client.close()
