"""The commands that use a network: a saved project's, or one that is learned on the spot."""

from pathlib import Path
from typing import Annotated, Any

import typer

from k2ga_core.cli import parsing, printing
from k2ga_core.cli.learning import NETWORK_SUFFIXES, NetworkOut, search, write_network
from k2ga_core.cli.options import Json, Out
from k2ga_core.cli.work import Work
from k2ga_core.errors import K2GAError
from k2ga_core.export import holds_tables
from k2ga_core.files import write_atomically
from k2ga_core.sameness import alike
lazy import k2ga_core.export.report as reports
lazy import k2ga_core.graph.comparison as comparison
lazy from k2ga_core.graph.reference import read_reference
lazy from k2ga_core.learning.result import Result
lazy from k2ga_core.network import Network
lazy from k2ga_core.network.formats import read_network
lazy from k2ga_core.reading.layout import distinct_names
lazy from k2ga_core.reading.table import as_frame

EPILOG = (
    "A .k2ga project gives its last run, and a BIF, XDSL or NET file its network. On a table, "
    "or with any option of `k2ga learn`, a network is learned first."
)
Column = Annotated[str, typer.Argument(help="A column of the network.")]
Run = Annotated[int | None, typer.Option(metavar="N", help="Which of a project's runs, from 1.")]
Evidence = Annotated[
    list[str] | None,
    typer.Option(
        "--evidence",
        "-e",
        metavar="COLUMN=STATE",
        help="What is seen: a state, a range such as 0..6, or as JSON a list of states or the "
        "likelihood of each. May be repeated.",
    ),
]


def query(
    work: Work,
    column: Annotated[list[str], typer.Argument(help="A column, or several for a joint answer.")],
    evidence: Evidence = None,
    run: Run = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """The chance of each state of a column, given what is seen."""
    network = _network(work, run, out)
    seen = _states(network, evidence, "evidence")
    if len(column) == 1:
        _answer(network.query(column[0], seen).rename_axis("state"), "states", out, as_json)
    else:
        _answer(network.query(column, seen), "states", out, as_json)


def expect(
    work: Work,
    column: Column,
    evidence: Evidence = None,
    run: Run = None,
    out: Out = None,
    as_json: Json = False,
) -> None:
    """The mean of a number and the ends of its middle 90%, given what is seen."""
    network = _network(work, run, out)
    found = network.expect(column, _states(network, evidence, "evidence"))
    _answer(found.rename("value").rename_axis("figure"), "figures", out, as_json)


def effect(
    work: Work,
    outcome: Column,
    cause: Column,
    state: Annotated[str | None, typer.Option(metavar="NAME", help="The outcome's state.")] = None,
    values: Annotated[
        str | None, typer.Option(metavar="FROM,TO", help="The cause's two values to compare.")
    ] = None,
    evidence: Evidence = None,
    run: Run = None,
    as_json: Json = False,
) -> None:
    """By how much a cause moves an outcome, with a 95% interval, estimated from the rows."""
    result = _result(work, run)
    ends = None if values is None else tuple(parsing.listed(values))
    seen = _states(result.network, evidence, "evidence") or None
    found = result.effect(outcome, cause, state=state, values=ends, evidence=seen)
    if as_json:
        names = ("estimate", "low", "high", "adjusted_for", "summary")
        printing.print_json({name: getattr(found, name) for name in names})
    else:
        print(printing.visible(found.summary))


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
    """Predict a column for new rows, as CSV: its value, then each state's chance."""
    work.check_outputs(out or (), [".csv"], rows)
    new = as_frame(rows, keep_blank_rows=True)
    network = _network(work, run, out)
    chances = network.predict_probabilities(new, column)
    facts = _remark(chances.attrs)
    frame = chances.rename(columns=lambda state: f"P({state})")
    is_number = network.schema.columns[column].bin_codes
    predicted = network.predict(new, column) if is_number else network.likeliest(chances)
    frame.insert(0, column, predicted, allow_duplicates=True)
    if as_json:
        printing.answer(frame, "rows", out or (), as_json, **facts)
    else:
        printing.write_csv(frame, out or ())


def impute(
    work: Work,
    rows: Annotated[Path, typer.Argument(help="A table of the rows to fill.")],
    run: Run = None,
    out: Out = None,
) -> None:
    """Fill the gaps of rows, and write them as CSV."""
    work.check_outputs(out or (), [".csv"], rows)
    new = as_frame(rows, keep_blank_rows=True)
    filled = _network(work, run, out).impute(new)
    _remark(filled.attrs)
    printing.write_csv(filled, out or ())


def report(
    work: Work,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="The .html to write.")],
    run: Run = None,
) -> None:
    """Write one page that tells what was found, with a project's studies."""
    work.check_outputs([out], [".html"])
    result, project = _result(work, run), work.project
    about = (project.name, project.read_options) if project else (work.path.name, work.reading)
    studies = project.studies if project else []
    own = [each for each in studies if alike(each.settings, result.settings)]
    write_atomically(out, reports.html(result, own, *about))
    printing.say(f"Wrote {out}")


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


COMMANDS = (
    *(query, expect, effect, intervene, drivers, table),
    *(predict, impute, sample, export, report, compare),
)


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
    if not holds_tables(work.path):
        return _result(work, run).network
    if run or work.given.keys() - {"seed", "threads"} or work.reading or work.constraints:
        raise K2GAError(f'"{work.path}" is a finished network. Leave out the options of learn.')
    return read_network(work.path)


def _states(network: Network, texts: list[str] | None, option: str) -> dict[str, Any]:
    states: dict[str, Any] = {}
    for text in texts or ():
        column, given = parsing.assignment(text, option, network.schema.names)
        state = parsing.evidence(given, network.schema.states.get(column, ()))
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
        note = facts["note"]
        printing.say(note if note[0].isupper() else f"There is {note}.")
    for column, count in facts.get("unseen", {}).items():
        printing.say(f'Cells of "{column}" with a state never seen, taken as unknown: {count:,}.')
    if facts.get("absent"):
        printing.say(f"Not in the rows, and taken as unknown: {', '.join(facts['absent'])}.")
    return facts
