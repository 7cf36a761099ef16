"""Write a network as a picture, a graph file or a file for another Bayesian network tool.

Each writer loads on first use, so that checking a suffix costs no heavy import.
"""

import os
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

lazy import networkx as nx

from k2ga_core.errors import K2GAError
from k2ga_core.files import write_atomically
lazy from k2ga_core.network import Network


class Format(NamedTuple):
    """`tables` is whether the file holds probabilities, and so needs a Network and not a graph."""

    label: str
    help: str
    mime: str
    writer: str
    tables: bool = False


FORMATS = {
    "png": Format("PNG", "A picture", "image/png", "picture.png"),
    "svg": Format("SVG", "A picture that scales", "image/svg+xml", "picture.svg"),
    "html": Format("HTML", "A page to drag and zoom, offline", "text/html", "interactive.html"),
    "dot": Format("DOT", "For Graphviz", "text/vnd.graphviz", "graphs.dot"),
    "graphml": Format(
        "GraphML", "For Gephi, Cytoscape and yEd", "application/xml", "graphs.graphml"
    ),
    "csv": Format("Edge list", "CSV, for a spreadsheet", "text/csv", "graphs.edge_list"),
    "matrix.csv": Format("Adjacency matrix", "CSV, parents in rows", "text/csv", "graphs.matrix"),
    "txt": Format("Model string", "For R's bnlearn", "text/plain", "graphs.model_string"),
    "bif": Format(
        "BIF", "With tables, for bnlearn, pgmpy and pyAgrum", "text/plain", "exchange.bif", True
    ),
    "xmlbif": Format(
        "XMLBIF", "With tables, for pgmpy and pyAgrum", "application/xml", "exchange.xmlbif", True
    ),
    "xdsl": Format(
        "XDSL",
        "With tables, for GeNIe and pgmpy. pyAgrum misreads it.",
        "application/xml",
        "exchange.xdsl",
        True,
    ),
    "net": Format("NET", "With tables, in Hugin's format", "text/plain", "exchange.net", True),
}


def check_suffix(path: str | os.PathLike[str]) -> str:
    """The format that a file's name asks for."""
    suffix = Path(path).suffix.lower().removeprefix(".")
    if (double := "".join(Path(path).suffixes[-2:]).lower().removeprefix(".")) in FORMATS:
        return double
    suffix = "xmlbif" if suffix == "bifxml" else suffix  # the spelling that pyAgrum looks for
    if suffix not in FORMATS:
        known = ", ".join(f".{name}" for name in FORMATS)
        raise K2GAError(f'"{path}" must end in the suffix of a format: {known}.')
    return suffix


def holds_tables(path: str | os.PathLike[str]) -> bool:
    """Whether a file's name is that of a network with its probabilities."""
    suffix = str(path).lower().removesuffix(".gz").rpartition(".")[2]
    return suffix == "bifxml" or (suffix in FORMATS and FORMATS[suffix].tables)


def render(subject: Network | nx.DiGraph, format: str, graph: nx.DiGraph | None = None) -> bytes:
    """The content of a file in one of `FORMATS`. A `graph` is drawn in place of a network's own."""
    chosen = FORMATS[check_suffix(f"network.{format}")]
    module, function = chosen.writer.split(".")
    writer = getattr(import_module(f"{__name__}.{module}"), function)
    if not isinstance(subject, nx.DiGraph):
        return writer(subject if chosen.tables else subject.graph if graph is None else graph)
    if chosen.tables:
        raise K2GAError(f"{chosen.label} holds probabilities. Export the network, not its graph.")
    return writer(subject)


def write(
    subject: Network | nx.DiGraph, path: str | os.PathLike[str], graph: nx.DiGraph | None = None
) -> None:
    """Write a file whole or not at all. The suffix picks the format."""
    write_atomically(path, render(subject, check_suffix(path), graph))
