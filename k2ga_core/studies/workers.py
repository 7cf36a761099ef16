"""Where a study's tasks run: threads of our own, or the caller's Executor."""

import math
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from k2ga_core.errors import K2GAError
from k2ga_core.studies.interpreter import Interpreter, Lost
from k2ga_core.studies.site import Site

MOST_INTERPRETERS = 7  # each takes about 250 MB
WORTH_STARTING = 0.5  # seconds of work that wait for each thread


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
        self.threads = threads or os.process_cpu_count() or 1
        super().__init__(ThreadPoolExecutor(self.threads, "k2ga-study"), site)

    def _release(self) -> None:
        self.site.stop()
        self.executor.shutdown(wait=False)


class RelievedThreads(OwnThreads):
    """For many short searches, which spend half of their time in Python.

    Once enough work is waiting, threads hand their tasks to other processes as those get ready.
    """

    def __init__(self, threads: int | None, site: Site) -> None:
        super().__init__(threads, site)
        self._lock = threading.Lock()
        self._wanted = min(self.threads - 1, MOST_INTERPRETERS)
        self._free: list[Interpreter] = []
        self._busy: set[Interpreter] = set()
        self._timed, self._quickest, self._ended = 0, math.inf, False

    def _submit(self, task: Callable[..., Any], *arguments: Any) -> Future:
        return self.executor.submit(self._run, task, arguments)

    def _run(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        with self._lock:
            if interpreter := self._free.pop() if self._free else None:
                self._busy.add(interpreter)
        if interpreter:
            with suppress(Lost):  # then it runs here, where a failure can say why
                result = interpreter.call(task, *arguments)
                self._put_back(interpreter)
                return result
        start = time.thread_time()
        result = task(self.site, *arguments)
        self._recruit(time.thread_time() - start, task, arguments)
        return result

    def _recruit(self, seconds: float, *rehearsal: Any) -> None:
        """Only after a task has ended, so that no process compiles what this one is compiling."""
        with self._lock:
            self._timed, self._quickest = self._timed + 1, min(self._quickest, seconds)
            waiting = len(self._unfinished) * self._quickest / self.threads
            worth_starting = self._timed > 2 * self.threads and waiting > WORTH_STARTING
            while self._wanted and ((rested := Interpreter.rested()) or worth_starting):
                self._wanted -= 1
                threading.Thread(target=self._ready, args=(rested, *rehearsal), daemon=True).start()

    def _ready(
        self, rested: Interpreter | None, task: Callable[..., Any], arguments: tuple[Any, ...]
    ) -> None:
        with suppress(Lost, OSError):
            interpreter = rested or Interpreter()
            interpreter.hold(self.site)
            if not rested:  # loading the kernels must keep no real task waiting
                interpreter.call(task, *arguments)
            self._put_back(interpreter)

    def _put_back(self, interpreter: Interpreter) -> None:
        with self._lock:
            self._busy.discard(interpreter)
            if not self._ended:
                self._free.append(interpreter)
                return
        interpreter.rest()

    def _release(self) -> None:
        super()._release()
        with self._lock:
            free, busy, self._free, self._wanted = self._free, list(self._busy), [], 0
            self._ended = True
        for interpreter in busy:
            interpreter.end()
        for interpreter in free:
            interpreter.rest()
