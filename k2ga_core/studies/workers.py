"""Where a study's tasks run: threads of our own, or the caller's Executor."""

import os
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
