"""Import the heavy libraries and compile the kernels, behind the first screen."""

import threading
from importlib import import_module

_LIBRARIES = ("pandas", "networkx", "k2ga_core.data", "plotly.graph_objects")
NOTE = "The search is being compiled in the background: up to a minute, the first time only."
_once = threading.Lock()
_imported = threading.Event()
_finished = threading.Event()


def start() -> None:
    """Begin, unless that has been done."""
    if _once.acquire(blocking=False):
        threading.Thread(target=_work, name="warm-up", daemon=True).start()


def wait_for_libraries() -> None:
    """Call this before using pandas: two threads that import it at once can see half of it."""
    start()
    _imported.wait()


def wait(seconds: float = 0) -> bool:
    """Wait for the usual kernels, at most so long, and say whether they are ready."""
    if seconds:
        start()
    return _finished.wait(seconds)


def _work() -> None:
    try:
        for library in _LIBRARIES:
            import_module(library)
        _imported.set()
        threading.Thread(target=_first_drawing, name="warm-up drawing", daemon=True).start()
        learner = import_module("k2ga_core.learning.learner")
        learner.warm_up(everything=False)
        _finished.set()  # a search that needs more compiles it as it goes
        learner.warm_up()
    finally:
        _imported.set()
        _finished.set()


def _first_drawing() -> None:
    """Graphviz and Plotly each take up to a second over their first use."""
    import networkx as nx
    import plotly.graph_objects as go

    from k2ga_core.export import layout

    go.Figure([go.Scatter(), go.Heatmap()]).to_json()
    layout.positions(nx.DiGraph([("a", "b")]))
    import_module("k2ga_core.network")
