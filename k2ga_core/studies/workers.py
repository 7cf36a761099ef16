"""Where a study's tasks run: threads of our own, or the caller's Executor."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any

from k2ga_core.errors import K2GAError
from k2ga_core.studies.site import Site


class Workers:
    """Runs `task(site, *arguments)`. Leaving the `with` block ends whatever is unfinished."""

    def __init__(self, executor: Executor, site: Site) -> None:
        self.executor, self.site = executor, site
        self._unfinished: set[Future] = set()

    def __enter__(self) -> Workers:
        return self

    def __exit__(self, *_: object) -> None:
        for future in self._unfinished.copy():
            future.cancel()
        self._release()

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Future:
        try:
            future = self._submit(task, *arguments)
        except (RuntimeError, OSError) as error:
            raise K2GAError(f"The executor takes no more work: {error}") from error
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def check(self) -> None:
        """Raise if waiting any longer is pointless."""

    def _submit(self, task: Callable[..., Any], *arguments: Any) -> Future:
        return self.executor.submit(task, self.site, *arguments)

    def _release(self) -> None:
        self.site.stop()


class OwnThreads(Workers):
    """The default: a thread for each core. The kernels release the GIL."""

    def __init__(self, threads: int | None, site: Site) -> None:
        super().__init__(ThreadPoolExecutor(threads or os.cpu_count(), "k2ga-study"), site)

    def _release(self) -> None:
        self.site.stop()
        self.executor.shutdown(wait=False)


def open_workers(executor: Executor | None, material: object, threads: int | None) -> Workers:
    """Workers whose tasks all see this material."""
    site = Site(material)
    if executor is None:
        return OwnThreads(threads, site)
    if "distributed" in sys.modules:
        from k2ga_core.studies.dask_workers import DaskWorkers, client_of

        if client := client_of(executor):
            return DaskWorkers(client, site, executor)
    if not isinstance(executor, Executor):
        raise K2GAError(
            f"executor must be a concurrent.futures.Executor, not {executor!r}. "
            "For a scheduler's address, use k2ga_core.studies.cluster.connect."
        )
    return Workers(executor, site)
