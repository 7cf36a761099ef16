"""Turn Ctrl-C into a request to stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_ctrl_c(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C in this block calls `stop`. A second raises KeyboardInterrupt as usual.

    An exception would be lost if it arose in a `__del__` or a callback from C, and numba runs many
    of both as it loads a kernel. A program that handles the signal itself keeps its handler.
    """
    usual = signal.default_int_handler
    in_main = threading.current_thread() is threading.main_thread()
    if not in_main or signal.getsignal(signal.SIGINT) is not usual:
        yield
        return

    def first(*_: object) -> None:
        signal.signal(signal.SIGINT, usual)
        stop()

    try:
        signal.signal(signal.SIGINT, first)
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
