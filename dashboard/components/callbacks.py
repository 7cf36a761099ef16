"""Let a widget's callback run to its end.

When a second act reaches the server, Streamlit raises at the callback's next use of `st` and never
calls it again, so the first act would be lost. It has no public way to put that off.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from streamlit.runtime.scriptrunner import get_script_run_ctx


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A rerun that is asked for meanwhile, even by `st.switch_page`, waits until the end."""
    context = get_script_run_ctx()
    requests = vars(context.script_requests) if context and context.script_requests else {}
    before = requests.get("on_scriptrunner_yield")
    requests["on_scriptrunner_yield"] = lambda: None
    try:
        yield
    finally:
        if not before:
            del requests["on_scriptrunner_yield"]
