"""A run as one HTML file to send or to print. It has no script, and fetches nothing."""

import os
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd

from k2ga_core import recipe
from k2ga_core.data import Dataset
from k2ga_core.errors import K2GAError
from k2ga_core.export import picture
from k2ga_core.export.links import contrast
from k2ga_core.export.markup import page_safe, templates
from k2ga_core.export.style import Stroke, strokes
from k2ga_core.files import write_atomically

# Results and studies come from later packages, so they are known here only by their attributes.
type Result = Any
type Study = Any

UNNAMED = "table.csv"
MOST_LINKS, MOST_LINES = 10, 15
MOST_DRAWN = 60  # columns; more cannot be read on one page


class Table(NamedTuple):
    header: list[str]
    lines: list[list[str]]


class Section(NamedTuple):
    title: str
    text: str
    table: Table | None = None


class Links(NamedTuple):
    """Edges, each with its sentence. `rules` would only say that one column repeats another."""

    title: str
    told: list[tuple[Stroke, str]]
    rules: list[Stroke]


def write(
    result: Result,
    path: str | os.PathLike[str],
    studies: Iterable[Study] = (),
    name: str = UNNAMED,
    read_options: Mapping[str, Any] | None = None,
) -> None:
    """Write the report whole or not at all."""
    if PurePath(path).suffix.lower() not in (".html", ".htm"):
        raise K2GAError(f'A report is a web page, so "{path}" must end in .html.')
    write_atomically(path, html(result, studies, name, read_options))


def html(
    result: Result,
    studies: Iterable[Study] = (),
    name: str = UNNAMED,
    read_options: Mapping[str, Any] | None = None,
) -> bytes:
    """`studies` are effects, resamples, cross-validations and tunings. `name` is the table's."""
    graph, rows = result.annotated_graph, result.dataset.observed
    studies = list(studies) if isinstance(studies, Iterable) else [studies]
    effects = [each for each in studies if hasattr(each, "adjusted_for")]
    ranked = sorted(strokes(graph), key=lambda each: (-each.width, -(each.weight or 0)))
    shown = graph
    if len(graph) > MOST_DRAWN:
        ends = dict.fromkeys(end for each in ranked for end in (each.source, each.target))
        shown = graph.subgraph([*ends][:MOST_DRAWN]) if ends else graph
    outcomes = dict.fromkeys([result.settings.target, *(each.outcome for each in effects)])
    code = recipe.as_python(result.settings, name, read_options)
    page = templates().get_template("report.html")
    return page_safe(
        page.render(
            name=None if name == UNNAMED else PurePath(name).name,
            result=result,
            graph=graph,
            alone=[column for column in graph if not graph.degree(column)],
            drawn=len(shown),
            picture=picture.svg(shown).decode(),
            links=_links(rows, ranked, [each for each in outcomes if each in graph]),
            effects=effects,
            studies=[_section(each) for each in studies if not hasattr(each, "adjusted_for")],
            columns=_columns(result.columns),
            code="\n".join([code, *(each.code for each in effects)]),
        )
    ).encode()


def _links(rows: Dataset, ranked: list[Stroke], outcomes: list[str]) -> list[Links]:
    """Those of each column that was asked about, and then the strongest of the rest."""
    lists: list[Links] = []
    for outcome in [*outcomes, None]:
        if outcome is None:
            some, title = ranked, f"The strongest {'other ' * bool(lists)}links"
        else:
            some = [each for each in ranked if outcome in (each.source, each.target)]
            ranked = [each for each in ranked if outcome not in (each.source, each.target)]
            title = f"The strongest links of {outcome}"
        links = Links(title, [], [])
        for each in some[: 3 * MOST_LINKS]:
            ends = each.source, each.target
            words, is_rule = contrast(rows, *(ends[::-1] if each.source == outcome else ends))
            if is_rule and outcome is None and len(some) > MOST_LINKS:
                links.rules.append(each)
            else:
                links.told.append((each, words))
            if len(links.told) == MOST_LINKS:
                break
        lists += [links] * bool(some)
    return lists


def _columns(report: pd.DataFrame) -> Table:
    lines = [
        [
            str(each.column),
            each.kind if each.used else "left out",
            each.labels,
            f"{each.gaps:,}",
            each.notes,
        ]
        for each in report.itertuples()
    ]
    return Table(["column", "taken as", "states", "gaps", "notes"], lines)


def _section(study: Study) -> Section:
    if hasattr(study, "consensus"):
        held = study.above(0.5)
        text = (
            f"The network was learned again on {study.done:,} random halves of the rows. "
            f"{len(held):,} links turned up in most of them, and "
            f"{(held['strength'] >= 0.9).sum():,} in at least 9 of 10. The least stable come first."
        )
        weakest = held[::-1].head(MOST_LINES)
        lines = [[a, b, f"{s:.0%}", f"{d:.0%}"] for a, b, s, d in weakest.itertuples(index=False)]
        header = ["from", "to", "halves with the link", "of those, pointing this way"]
        return Section("Resampling", text, Table(header, lines))
    if not isinstance(getattr(study, "summary", None), str):
        raise K2GAError(
            "A report's studies are effects, or what bootstrap, cross_validate or tune gives, "
            f"not {study!r:.60}."
        )
    if hasattr(study, "no_edges"):
        text = f"Each fold of the rows was predicted from the others. {study.summary}"
        return Section("Cross-validation", text, _folds(study.folds))
    return Section("Tuning" if hasattr(study, "trials") else "Study", study.summary)


def _folds(frame: pd.DataFrame) -> Table:
    lines = [
        [f"{value:,.3f}" if isinstance(value, float) else str(value) for value in line]
        for line in frame.head(MOST_LINES).itertuples(index=False)
    ]
    return Table([str(name).replace("_", " ") for name in frame.columns], lines)
