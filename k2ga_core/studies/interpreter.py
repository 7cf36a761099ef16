"""A second Python process, to which a thread hands its tasks and so escapes the GIL.

`multiprocessing` would run the user's script, or the page's, again in each process.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar

IDLE_SECONDS = 60  # for which one is kept for the next study


class Lost(Exception):
    """The process gave no answer: it was ended, or its task failed."""


class Interpreter:
    """One thread uses it at a time. It ends when its parent does."""

    _idle: ClassVar[dict[Interpreter, threading.Timer]] = {}

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )

    @classmethod
    def rested(cls) -> Interpreter | None:
        """One that an earlier study has left."""
        with suppress(KeyError):
            interpreter, timer = cls._idle.popitem()
            timer.cancel()
            return interpreter
        return None

    def call(self, task: Callable[..., Any], *arguments: Any) -> Any:
        """`task(site, *arguments)`, on the site that it was last told to `hold`."""
        return self._ask((task, arguments))

    def hold(self, site: object) -> None:
        self._ask((None, site))

    def rest(self) -> None:
        """Drop the site, and wait a while for another study."""

        def retire() -> None:
            if self._idle.pop(self, None):
                self.end()

        with suppress(Lost):
            self.hold(None)
            timer = self._idle[self] = threading.Timer(IDLE_SECONDS, retire)
            timer.daemon = True
            timer.start()

    def end(self) -> None:
        """Any thread may call this."""
        self._process.kill()
        with suppress(OSError), self._process:  # which closes the pipes, and waits
            pass

    def _ask(self, question: tuple[Any, Any]) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(question, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (OSError, ValueError, EOFError, pickle.PickleError) as error:
            self.end()
            raise Lost from error


def serve() -> None:
    answers, site = os.fdopen(os.dup(1), "wb"), None
    os.dup2(2, 1)  # so that nothing which a library prints is taken for an answer
    while True:
        task, given = pickle.load(sys.stdin.buffer)
        site = site if task else given
        pickle.dump(task and task(site, *given), answers)
        answers.flush()


if __name__ == "__main__":
    serve()
