"""Results go to standard output; progress and remarks to standard error. Users' text stays text."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

lazy import pandas as pd
lazy from rich import box
lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
lazy from rich.table import Column, Table
lazy from rich.text import Text

from k2ga_core.files import write_atomically
lazy from k2ga_core.export.spreadsheet import safe_csv

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_UNWRAPPED = 100_000  # the width of a pipe


def visible(text: object) -> str:
    """The text on one line, with nothing that a terminal would act on."""
    return _CONTROLS.sub(lambda mark: repr(mark[0])[1:-1], str(text))


def say(text: str) -> None:
    print(visible(text), file=sys.stderr)


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A frame's rows for JSON, with null for a missing value."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def print_json(answer: dict[str, Any]) -> None:
    print(
        json.dumps(
            answer,
            default=lambda value: (
                value.to_dict("split") if hasattr(value, "columns") else value.item()
            ),
        )
    )


def print_frame(frame: pd.DataFrame) -> None:
    def cell(value: Any) -> Text:
        shown = f"{value:.6g}" if isinstance(value, float) else value
        return Text("" if value is None or value != value else visible(shown))

    columns = [
        Column(cell(name), justify="right" if kind.kind in "iuf" else "left", overflow="fold")
        for name, kind in frame.dtypes.items()
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in frame.itertuples(index=False):
        table.add_row(*map(cell, row))
    console = Console(width=None if sys.stdout.isatty() else _UNWRAPPED)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def write_csv(frame: pd.DataFrame, paths: Sequence[Path]) -> None:
    """Write the frame to each file, or with none to standard output."""
    content = safe_csv(frame)
    for path in paths:
        write_atomically(path, content)
        say(f"Wrote {path}")
    if not paths and sys.stdout.isatty():
        print("\n".join(map(visible, content.decode().splitlines())))
    elif not paths:
        sys.stdout.flush()
        sys.stdout.buffer.write(content)


def answer(
    frame: pd.DataFrame, key: str, paths: Sequence[Path], as_json: bool, **facts: Any
) -> None:
    """Give a table as the user asked: in files, under `key` in a JSON object, or printed."""
    if paths:
        write_csv(frame, paths)
    if as_json:
        print_json(facts | {key: records(frame)})
    elif not paths:
        print_frame(frame)


@contextmanager
def progress_bar(text: str) -> Iterator[Callable[[float, str], None]]:
    """Gives a function that sets the share done, and the words beside the bar."""
    words = TextColumn("{task.description}", markup=False)
    bar = Progress(
        BarColumn(20),
        TaskProgressColumn(),
        words,
        console=Console(stderr=True),
        redirect_stdout=False,
    )
    task = bar.add_task(text, total=1)
    bar.start()
    try:
        yield lambda share, text: bar.update(task, completed=share, description=visible(text))
    except BaseException:
        bar.live.transient = True  # a refusal stands alone
        bar.remove_task(task)
        bar.live.stop()
        raise
    bar.stop()
