"""Long work on background threads, which goes on whether or not anybody is looking."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from k2ga_core.errors import K2GAError


class Job:
    """One piece of work, and all that the page needs to know of it."""

    def __init__(self) -> None:
        self.progress = 0.0
        self.text = "Starting…"
        self.partial: Any = None  # the last thing reported, for live charts; None once it is over
        self.error = ""
        self.stopping = False
        self.ending = False  # its result is being kept, which may start the next job of its name
        self.on_stop: Callable[[], object] | None = None  # for work that does not poll `report`
        self._started = time.monotonic()
        self._over = threading.Event()

    @property
    def running(self) -> bool:
        return not self._over.is_set()

    @property
    def seconds(self) -> float:
        """The time since it started."""
        return time.monotonic() - self._started

    def report(self, progress: float, text: str = "", partial: Any = None) -> bool:
        """Say how far the work is, from 0 to 1. Returns whether it should stop."""
        self.progress, self.text = min(max(float(progress), 0.0), 1.0), text
        if partial is not None:
            self.partial = partial
        return self.stopping

    def stop(self) -> None:
        """Ask the work to end early. What it returns is still kept."""
        on_stop, self.on_stop, self.stopping = self.on_stop, None, True
        if on_stop:
            on_stop()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait for the end, and say whether it came."""
        return self._over.wait(seconds)


class Jobs:
    """One tab's jobs: the latest under each name."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self.lock = threading.RLock()

    def get(self, name: str) -> Job | None:
        return self._jobs.get(name)

    def running(self, name: str) -> bool:
        job = self.get(name)
        return job is not None and job.running

    @property
    def under_way(self) -> set[str]:
        """The names of the jobs that are running."""
        return {name for name, job in list(self._jobs.items()) if job.running}

    @property
    def busy(self) -> bool:
        return bool(self.under_way)

    def wait(self) -> None:
        """Wait for every job, and for those that their results start."""
        while self.busy:
            for job in list(self._jobs.values()):
                job.wait()

    def start(
        self, name: str, work: Callable[[Job], Any], keep: Callable[[Any], object] | None = None
    ) -> Job:
        """Run `work(job)`, then `keep` what it returns. If `name` is running, return that job.

        An exception becomes `job.error`. Store results only in `keep`: it is skipped for a job
        that was abandoned.
        """
        with self.lock:
            if not self.running(name) or self._jobs[name].ending:
                job = self._jobs[name] = Job()
                arguments = (name, job, work, keep)
                threading.Thread(target=self._run, args=arguments, name=name, daemon=True).start()
            return self._jobs[name]

    def stop_all(self) -> None:
        """Stop every job, and keep what each has so far."""
        for job in list(self._jobs.values()):
            job.stop()

    def abandon(self, *names: str) -> None:
        """Stop these jobs, or else all, and keep nothing of them."""
        with self.lock:
            for name in names or list(self._jobs):
                if job := self._jobs.pop(name, None):
                    job.stop()

    def _run(
        self, name: str, job: Job, work: Callable[[Job], Any], keep: Callable[[Any], object] | None
    ) -> None:
        try:
            value = work(job)
            with self.lock:
                job.ending = True
                if keep and self.get(name) is job:
                    keep(value)
                job._over.set()
        except K2GAError as refusal:
            job.error = str(refusal)
        except MemoryError:
            job.error = "The machine ran out of memory. Try fewer rows or columns."
        except Exception as fault:
            logging.getLogger(__name__).exception("The job %r failed", name)
            job.error = (
                f"The work failed ({type(fault).__name__}: {fault}). Earlier results are kept."
            )
        finally:
            job.progress, job.partial, job.on_stop = 1.0, None, None
            job._over.set()
