"""Start the dashboard."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
lazy from streamlit.web.cli import main as streamlit


def serve(
    port: Annotated[
        int | None,
        typer.Option(min=1, max=65535, metavar="N", help="By default, the first free from 8501."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Open the dashboard. It listens on this machine only."""
    spec = find_spec("dashboard")
    assert spec and spec.origin
    # Streamlit takes its settings from the .streamlit folder beside the script.
    script = Path(spec.origin).with_name("app.py")
    options = [f"--server.port={port}"] * bool(port) + ["--server.headless=true"] * (not browser)
    streamlit(["run", str(script), *options], prog_name="k2ga app")
