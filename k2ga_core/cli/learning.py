"""The commands that read a table and learn from it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from k2ga_core import export, recipe
from k2ga_core.cli import printing
from k2ga_core.cli.options import Json, Out
from k2ga_core.cli.work import PROJECT, Work
lazy import k2ga_core.learning.fitting as fitting
lazy from k2ga_core.data import prepare
lazy from k2ga_core.data.preparation import survey
lazy from k2ga_core.learning.learner import Learner
lazy from k2ga_core.learning.result import Result

INTERRUPTED = 130
NETWORK_SUFFIXES = (*(f".{name}" for name in export.FORMATS), ".bifxml", PROJECT)
NetworkOut = Annotated[
    list[Path] | None,
    typer.Option(
        "--out",
        "-o",
        metavar="FILE",
        help=f"A file to write, ending in {', '.join(NETWORK_SUFFIXES)}. May be repeated.",
    ),
]
_ENDINGS = {
    "converged": "Converged",
    "generations": "Ran all its generations",
    "time_limit": "Reached the time limit",
    "work_limit": "Reached the work limit",
    "target_score": "Reached the target score",
    "stopped": "Stopped, with the best so far",
}


def learn(work: Work, out: NetworkOut = None, as_json: Json = False) -> int:
    """Learn a network, and print its edges. Ctrl-C ends the search and keeps the best so far."""
    work.check_outputs(out or (), NETWORK_SUFFIXES)
    return _tell(work, search(work), out, as_json)


def fit(
    work: Work,
    graph: Annotated[Path, typer.Argument(help="An edge list, GraphML, BIF or the like.")],
    out: NetworkOut = None,
    as_json: Json = False,
) -> int:
    """Fit a network of your own to a table, with no search."""
    work.check_outputs(out or (), NETWORK_SUFFIXES, graph)
    result = fitting.fit(work.table, graph, **work.keywords)
    _remark(result)
    return _tell(work, result, out, as_json)


def _tell(work: Work, result: Result, out: list[Path] | None, as_json: bool) -> int:
    write_network(work, result, out or ())
    edges = result.graph.edges(data="compelled")
    if as_json:
        printing.print_json(
            {
                "score": result.score,
                "edges": [[source, target] for source, target, _ in edges],
                "stop_reason": result.stop_reason,
                "unsettled": [[source, target] for source, target, settled in edges if not settled],
                "seconds": result.seconds,
                "model": result.model,
                "notes": result.notes,
                "edge_chances": printing.records(result.edge_chances),
                "summary": result.summary,
                "columns": printing.records(result.columns),
            }
        )
    else:
        for source, target, settled in edges:
            print(printing.visible(f"{source} {'->' if settled else '--'} {target}"))
        if not all(settled for *_, settled in edges):
            printing.say("An edge shown as -- could point either way.")
    return INTERRUPTED if result.stop_reason == "stopped" else 0


def columns(work: Work, out: Out = None, as_json: Json = False) -> None:
    """Show what is done to each column of a table, and why."""
    work.check_outputs(out or (), [".csv"])
    prepared = survey(work.table, work.settings)
    printing.say(prepared.summary)
    report = prepared.report
    if not (out or as_json):
        report = report.assign(used=report["used"].map({True: "yes", False: "no"}))
        if report["name"].equals(report["column"]):
            report = report.drop(columns="name")
    printing.answer(report, "columns", out or (), as_json, summary=prepared.summary)


def search(work: Work) -> Result:
    """One run, with a progress bar."""
    prepared = prepare(work.table, work.settings)

    learner = Learner(prepared, work.settings)
    for each in prepared.outcomes:
        if not each.column:
            printing.say(f'"{each.source}": {each.notes[0]}')
    with printing.progress_bar("Loading the kernels; the first run compiles them") as show:

        def on_progress(snapshot: Any) -> None:
            state = f"Generation {snapshot.generation:,}, score {snapshot.best:,.1f}"
            show(snapshot.progress, snapshot.preparing or state)

        result = learner.run(on_progress)
        show(1, _ENDINGS[result.stop_reason])
    _remark(result)
    return result


def _remark(result: Result) -> None:
    printing.say(result.summary)
    if result.dataset.numbers:
        printing.say(result.model_reason)
    for note in result.advice:
        flags = recipe.as_flags(note.changes)
        printing.say(f"Note: {note.text}" + f" {note.remedy}: {' '.join(flags)}" * bool(flags))
    printing.say(
        f"Edges: {len(result.edges):,}. Score: {result.score:,.2f}. Time: {result.seconds:.2f} s."
    )


def write_network(work: Work, result: Result, paths: Sequence[Path]) -> None:
    # The project goes first: if a picture then fails, the search is not lost.
    for path in sorted(paths, key=lambda path: path.suffix.lower() != PROJECT):
        if path.suffix.lower() == PROJECT:
            work.save(path, runs=[result])
        else:
            result.export(path)
        printing.say(f"Wrote {path}")
