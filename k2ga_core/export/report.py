"""A run as one HTML file to send or to print. It has no script, and fetches nothing."""

import os
from collections.abc import Iterable, Mapping
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd

from k2ga_core import recipe
from k2ga_core.errors import K2GAError
from k2ga_core.export import picture
from k2ga_core.export.links import in_words
from k2ga_core.export.markup import templates, xml_safe
from k2ga_core.export.style import strokes
from k2ga_core.files import write_atomically

# Results and studies come from later packages, so they are known here only by their attributes.
type Result = Any
type Study = Any

MOST_LINKS, MOST_LINES = 10, 15
MOST_DRAWN = 60  # columns; more cannot be read on one page


class Table(NamedTuple):
    header: list[str]
    lines: list[list[str]]


class Section(NamedTuple):
    title: str
    text: str
    table: Table | None = None


def write(
    result: Result,
    path: str | os.PathLike[str],
    studies: Iterable[Study] = (),
    name: str = "table.csv",
    read_options: Mapping[str, Any] | None = None,
) -> None:
    """Write the report whole or not at all."""
    if PurePath(path).suffix.lower() not in (".html", ".htm"):
        raise K2GAError(f'A report is a web page, so "{path}" must end in .html.')
    write_atomically(path, html(result, studies, name, read_options))


def html(
    result: Result,
    studies: Iterable[Study] = (),
    name: str = "table.csv",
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
    links = [(each, in_words(rows, each.source, each.target)) for each in ranked[:MOST_LINKS]]
    code = recipe.as_python(result.settings, name, read_options)
    page = templates().get_template("report.html")
    return xml_safe(
        page.render(
            name=PurePath(name).name,
            result=result,
            graph=graph,
            alone=[column for column in graph if not graph.degree(column)],
            drawn=len(shown),
            picture=picture.svg(shown).decode(),
            links=links,
            effects=effects,
            studies=[_section(each) for each in studies if not hasattr(each, "adjusted_for")],
            columns=_table(result.columns, len(result.columns)),
            code="\n".join([code, *(each.code for each in effects)]),
        )
    ).encode()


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
            f"not a {type(study).__name__}."
        )
    if hasattr(study, "no_edges"):
        text = f"Each fold of the rows was predicted from the others. {study.summary}"
        return Section("Cross-validation", text, _table(study.folds, MOST_LINES))
    return Section("Tuning" if hasattr(study, "trials") else "Study", study.summary)


def _table(frame: pd.DataFrame, most: int) -> Table:
    def cell(value: Any) -> str:
        if not pd.api.types.is_scalar(value):
            return ", ".join(map(str, value))
        if pd.isna(value):
            return ""
        if pd.api.types.is_bool(value):
            return "yes" if value else "no"
        if pd.api.types.is_float(value):
            return f"{value:,.3f}"
        return f"{value:,}" if pd.api.types.is_integer(value) else str(value)

    lines = [[*map(cell, line)] for line in frame.head(most).itertuples(index=False)]
    return Table([str(name).replace("_", " ") for name in frame.columns], lines)
