"""The graph without its tables: GraphML, an edge list, a matrix, and bnlearn's model string."""

import io
import re

import networkx as nx
import pandas as pd

from k2ga_core.export.layout import dot_source, positions
from k2ga_core.export.markup import xml_safe
from k2ga_core.export.naming import note, unique_names
from k2ga_core.export.spreadsheet import safe_csv


def dot(graph: nx.DiGraph) -> bytes:
    return dot_source(graph).encode()


def graphml(graph: nx.DiGraph) -> bytes:
    """Node ids are the columns' names. Gephi reads `label`, `x` and `y`, and Cytoscape `name`."""
    plain, places = nx.DiGraph(), positions(graph)
    ids = unique_names(list(graph), xml_safe)
    for name, (x, y) in ((name, places[name]) for name in graph):
        plain.add_node(ids[name], label=xml_safe(name), name=xml_safe(name), x=x, y=-y)
    for source, target, about in graph.edges(data=True):
        plain.add_edge(ids[source], ids[target], **_attributes(about))
    stream = io.BytesIO()
    nx.write_graphml_xml(plain, stream, named_key_ids=True)
    return stream.getvalue()


def edge_list(graph: nx.DiGraph) -> bytes:
    """A line for each edge. A column with no edges has a line of its own, with no target."""
    lines = [
        {"source": a, "target": b} | _attributes(about) for a, b, about in graph.edges(data=True)
    ]
    lines += [{"source": name} for name in nx.isolates(graph)]
    names = dict.fromkeys(["source", "target", *(name for line in lines for name in line)])
    return safe_csv(pd.DataFrame(lines, columns=list(names)))


def matrix(graph: nx.DiGraph) -> bytes:
    """A row and a column for each node, with a 1 where the row is a parent of the column."""
    cells = nx.to_numpy_array(graph, dtype=int, weight=None)
    lines = [[name, *row] for name, row in zip(graph, cells.tolist(), strict=True)]
    return safe_csv(pd.DataFrame(lines, columns=["", *graph]))


def bnlearn_names(graph: nx.DiGraph) -> dict[str, str]:
    """The model string has no way to quote its own four marks."""
    return unique_names(list(graph), lambda name: re.sub(r"[\[\]|:\x00-\x1f]", "_", str(name)))


def model_string(graph: nx.DiGraph) -> bytes:
    """Such as [A][B|A][C|A:B], on the first line. Any renaming is listed under it."""
    names = bnlearn_names(graph)
    families = (
        "|".join(filter(None, [names[child], ":".join(names[p] for p in graph.pred[child])]))
        for child in graph
    )
    lines = ["".join(f"[{family}]" for family in families)]
    lines += [f"# {note(old, None, new)}" for old, new in names.items() if new != old]
    return "".join(f"{line}\n" for line in lines).encode()


def _attributes(about: dict[str, object]) -> dict[str, object]:
    """The attributes that a file can hold, as plain Python values."""
    plain = {key: value.item() if hasattr(value, "item") else value for key, value in about.items()}
    return {key: value for key, value in plain.items() if isinstance(value, str | int | float)}
