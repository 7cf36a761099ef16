"""The commands that use a network: a saved project's, or one that is learned on the spot."""

from pathlib import Path
from typing import Annotated, Any

import typer

from k2ga_core.cli import parsing, printing
from k2ga_core.cli.learning import NETWORK_SUFFIXES, NetworkOut, search, write_network
from k2ga_core.cli.options import Json, Out
from k2ga_core.cli.work import Work
from k2ga_core.errors import K2GAError
lazy import k2ga_core.graph.comparison as comparison
lazy from k2ga_core.graph.reference import read_reference
lazy from k2ga_core.learning.result import Result
lazy from k2ga_core.network import Network
lazy from k2ga_core.reading.layout import distinct_names
lazy from k2ga_core.reading.table import as_frame

EPILOG = (
    "A .k2ga project gives its last run. On a table, or with any option of `k2ga learn`, "
    "a network is learned first."
)
Column = Annotated[str, typer.Argument(help="A column of the network.")]
Run = Annotated[int | None, typer.Option(metavar="N", help="Which of a project's runs, from 1.")]
Evidence = Annotated[
    list[str] | None,
    typer.Option("--evidence", "-e", metavar="COLUMN=STATE", help="What is seen. May be repeated."),
]


def query(
    work: Work,
    column: Column,
    evidence: Evidence = None,
    run: Run = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """The chance of each state of a column, given what is seen."""
    network = _network(work, run, out)
    chances = network.query(column, _states(network, evidence, "evidence"))
    _answer(chances.rename_axis("state"), "states", out, as_json)


def intervene(
    work: Work,
    column: Column,
    do: Annotated[
        list[str], typer.Option(metavar="COLUMN=STATE", help="What is set. May be repeated.")
    ],
    evidence: Evidence = None,
    run: Run = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """The range of a column's chances when others are set. Assumes no hidden common cause."""
    network = _network(work, run, out)
    fixed, seen = _states(network, do, "do"), _states(network, evidence, "evidence")
    _answer(network.intervene(column, fixed, seen).rename_axis("state"), "states", out, as_json)


def drivers(
    work: Work, column: Column, run: Run = None, out: Out = None, as_json: Json = False
) -> None:
    """Rank the other columns by how much they tell about one."""
    _answer(_network(work, run, out).drivers(column), "drivers", out, as_json)


def table(
    work: Work, column: Column, run: Run = None, out: Out = None, as_json: Json = False
) -> None:
    """A column's probability table, with the number of rows behind each line."""
    network = _network(work, run, out)
    lines, parents = network.table(column), network.parents(column)
    names = distinct_names([*parents, *lines.columns, "rows"])
    lines.insert(lines.shape[1], "rows", network.support(column), allow_duplicates=True)
    lines = lines.reset_index(drop=not parents, allow_duplicates=True).set_axis(names, axis=1)
    printing.answer(lines, "lines", out or (), as_json)


def predict(
    work: Work,
    column: Column,
    rows: Annotated[Path, typer.Argument(help="A table of the rows to predict for.")],
    run: Run = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Predict a column for new rows, as CSV: the likeliest state, then each state's chance."""
    work.check_outputs(out or (), [".csv"], rows)
    new = as_frame(rows)
    network = _network(work, run, out)
    chances = network.predict_probabilities(new, column)
    facts = _remark(chances.attrs)
    frame = chances.rename(columns=lambda state: f"P({state})")
    frame.insert(0, column, network.likeliest(chances), allow_duplicates=True)
    if as_json:
        printing.answer(frame, "rows", out or (), as_json, **facts)
    else:
        printing.write_csv(frame, out or ())


def sample(
    work: Work,
    rows: Annotated[int, typer.Option(metavar="N", help="How many rows to draw.")] = 1000,
    run: Run = None,
    out: Out = None,
) -> None:
    """Draw synthetic rows, as CSV. --seed picks the draw."""
    seed = work.given.pop("seed", 0) if work.project else work.settings.seed
    printing.write_csv(_network(work, run, out).sample(rows, seed), out or ())


def export(work: Work, out: NetworkOut = None, run: Run = None) -> None:
    """Write a network as a picture, a graph file or a file for another tool."""
    if not out:
        raise K2GAError("Name a file to write, as in --out network.png.")
    work.check_outputs(out, NETWORK_SUFFIXES)
    write_network(work, _result(work, run), out)


def compare(
    work: Work,
    reference: Annotated[Path, typer.Argument(help="An edge list, GraphML, BIF or the like.")],
    run: Run = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """List the edges that are missing, extra or misdirected against a reference network."""
    work.check_outputs(out or (), [".csv"], reference)
    wanted = read_reference(reference)
    found = comparison.compare(_result(work, run).graph, wanted)
    printing.say(
        f"Distance {found.distance}: {len(found.missing)} missing, {len(found.extra)} extra, "
        f"{len(found.misdirected)} misdirected."
    )
    if found.ignored:
        printing.say(f"Not in the network, and not counted: {', '.join(found.ignored)}.")
    facts = {"distance": found.distance, "ignored": found.ignored}
    printing.answer(found.to_frame(), "differences", out or (), as_json, **facts)


COMMANDS = (query, intervene, drivers, table, predict, sample, export, compare)


def _result(work: Work, run: int | None) -> Result:
    runs = work.project.runs if work.project else []
    changed = bool(set(work.given) - {"threads"} or work.constraints)
    if run is None:
        if runs and not changed:
            return runs[-1]
        if (result := search(work)).stop_reason == "stopped":
            raise KeyboardInterrupt
        return result
    if changed:
        raise K2GAError("--run picks a saved run, which options cannot change. Leave one out.")
    if not 1 <= run <= len(runs):
        raise K2GAError(f'There is no run {run} in "{work.path}", which holds {len(runs)}.')
    return runs[run - 1]


def _network(work: Work, run: int | None, out: list[Path] | None) -> Network:
    work.check_outputs(out or (), [".csv"])
    return _result(work, run).network


def _states(network: Network, texts: list[str] | None, option: str) -> dict[str, str]:
    states: dict[str, str] = {}
    for text in texts or ():
        column, state = parsing.assignment(text, option, network.schema.names)
        if states.setdefault(column, state) != state:
            raise K2GAError(f'"{column}" cannot be both "{states[column]}" and "{state}".')
    return states


def _answer(found: Any, key: str, out: list[Path] | None, as_json: bool) -> None:
    printing.answer(found.reset_index(), key, out or (), as_json, **_remark(found.attrs))


def _remark(facts: dict[Any, Any]) -> dict[Any, Any]:
    """Say what an answer carries besides its figures."""
    if facts.get("error"):
        printing.say(f"The network is too dense to be exact: sampled, to ±{facts['error']:.2g}.")
    if facts.get("note"):
        printing.say(f"There is {facts['note']}.")
    for column, count in facts.get("unseen", {}).items():
        printing.say(f'Cells of "{column}" with a state never seen, taken as unknown: {count:,}.')
    if facts.get("absent"):
        printing.say(f"Not in the rows, and taken as unknown: {', '.join(facts['absent'])}.")
    return facts
