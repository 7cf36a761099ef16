"""The `k2ga` command. Each command imports what it needs, so that `--help` is instant."""

import gc
import io
import sys
from collections.abc import Sequence

import typer

from k2ga_core.cli import learning, page, studying, using
from k2ga_core.cli.options import takes_table
from k2ga_core.cli.printing import say
from k2ga_core.errors import K2GAError

REFUSED = 2

app = typer.Typer(
    help="Learn a Bayesian network from a table, and use it.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("app")(page.serve)
app.command()(takes_table(learning.learn))
app.command()(takes_table(learning.fit, shown=("reading", "data", "rows", "prior")))
app.command()(takes_table(learning.columns, shown=("reading", "data", "rows")))
for study in (studying.tune, studying.bootstrap, studying.cross_validate):
    app.command(rich_help_panel="Many runs")(takes_table(study))
for use in using.COMMANDS:
    app.command(rich_help_panel="Using a network", epilog=using.EPILOG)(takes_table(use, shown=()))


def run() -> int:
    """`main` as a process of its own.

    The libraries make a million objects that live to the end. Looking among them for garbage, as
    they load and again at exit, would take a third of a short command's time.
    """
    gc.set_threshold(200_000)
    try:
        return main()
    finally:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status. A refusal is one line on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    given = sys.argv[1:] if arguments is None else arguments
    try:
        return app(list(given) or ["--help"], prog_name="k2ga", standalone_mode=False) or 0
    except K2GAError as refusal:
        say(str(refusal))
    except typer.TyperException as misuse:
        say(getattr(misuse, "format_message", misuse.__str__)())
    except MemoryError:
        say("The machine ran out of memory. Use fewer rows or columns.")
    return REFUSED
