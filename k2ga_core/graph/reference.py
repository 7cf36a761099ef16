"""Read a known network's graph from a file. The content decides the format, not the suffix."""

import json
import re
from xml.etree import ElementTree

import networkx as nx

from k2ga_core import limits
from k2ga_core.data import read_table
from k2ga_core.errors import K2GAError
from k2ga_core.formulas import unescape
from k2ga_core.reading.unpack import Source, load

_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_RENAMED = re.compile(rf"renamed: column ({_QUOTED}) is written ({_QUOTED})")
_FAMILY = re.compile(r"\b(?:probability|potential)\s*\(([^()]*)\)\s*\{")
_FIRST = {"source", "from", "parent", "cause", "tail"}
_SECOND = {"target", "to", "child", "effect", "head"}

Families = list[list[str]]  # each is a child, and then any of its parents


def read_reference(source: Source, name: str | None = None) -> nx.DiGraph:
    """Read an edge list (CSV or Excel), GraphML, BIF, XMLBIF, XDSL, NET or a bnlearn model string.

    Columns that an export had to rename get their own names back. `name` is for messages.
    """
    content = bytes(load(source))
    text = content.decode("utf-8-sig", "replace").strip()
    try:
        families = _from_text(text, content) or _from_edge_list(content, name)
        own = {json.loads(new): json.loads(old) for old, new in _RENAMED.findall(text)}
    except (ElementTree.ParseError, json.JSONDecodeError, LookupError) as error:
        raise K2GAError(f"The reference network is damaged: {error}.") from error
    graph = nx.DiGraph()
    for family in families:
        child, *parents = (own.get(each, each) for each in family)
        graph.add_node(child)
        graph.add_edges_from((parent, child) for parent in parents if parent != child)
        if len(graph) > limits.COLUMNS:
            raise K2GAError(f"The reference has over {limits.COLUMNS:,} nodes, which is the limit.")
    if not graph:
        raise K2GAError("The reference names no column.")
    return graph


def _from_text(text: str, content: bytes) -> Families | None:
    if re.match(r"<(\?xml|!|graphml|BIF|smile)", text):
        return _from_xml(ElementTree.fromstring(content.strip()))
    if re.fullmatch(r"(\[[^\[\]]+\]\s*)+", line := text.partition("\n")[0]):
        return [re.split(r"[|:]", family) for family in re.findall(r"\[(.+?)\]", line)]
    heads = _FAMILY.findall(re.sub(r"(?m)^[ \t]*(//|%).*", "", text))
    return [
        [word.strip('"') for word in re.findall(r'"[^"]*"|[^\s|,]+', each)]
        for each in heads
        if each.strip(" |,\t\r\n")
    ]


def _from_xml(root: ElementTree.Element) -> Families:
    kind = root.tag.rpartition("}")[2]
    if kind == "graphml":
        return _from_graphml(root)
    if kind == "BIF":
        families = [each.findall("NAME") for each in root.iter("VARIABLE")]
        families += [e.findall("FOR") + e.findall("GIVEN") for e in root.iterfind(".//FOR/..")]
        return [[(tag.text or "").strip() for tag in family] for family in families if family]
    if kind == "smile":
        nodes = root.iterfind("nodes/*[@id]")
        return [[each.attrib["id"], *each.findtext("parents", "").split()] for each in nodes]
    raise K2GAError(f"The reference is XML of the kind <{kind}>, not GraphML, XMLBIF or XDSL.")


def _from_graphml(root: ElementTree.Element) -> Families:
    """Editors make ids up, and keep the names as labels."""
    keys = [
        key.get("id")
        for wanted in ("label", "name")
        for key in root.iterfind("{*}key")
        if key.get("attr.name", "").lower() == wanted
    ]
    labels = {}
    for node in root.iterfind(".//{*}node"):
        data = {each.get("key"): each.text for each in node.iterfind("{*}data")}
        given = [node.findtext(".//{*}NodeLabel", "").strip(), *map(data.get, keys)]
        labels[node.attrib["id"]] = next(filter(None, given), node.attrib["id"])
    if len(set(labels.values())) < len(labels):
        labels = {node: node for node in labels}
    families = [[label] for label in labels.values()]
    undirected = root.find("{*}graph[@edgedefault='undirected']") is not None
    for edge in root.iterfind(".//{*}edge"):
        ends = [labels[edge.attrib[end]] for end in ("target", "source")]
        both_ways = edge.get("directed", str(not undirected).lower()) == "false"
        families += [ends, ends[::-1]] if both_ways else [ends]
    return families


def _from_edge_list(content: bytes, name: str | None) -> Families:
    table = read_table(content, name=name, header=False).astype("string").fillna("")
    header = [cell.strip().casefold() for cell in table.iloc[0]]
    found = [
        next((i for i, cell in enumerate(header) if cell in w), None) for w in (_SECOND, _FIRST)
    ]
    if None not in found:
        table = table.iloc[1:, found]
    elif len(header) == 2:
        table = table.iloc[:, ::-1]
    else:
        raise K2GAError(
            'An edge list needs two columns, or a header that names "source" and "target". '
            f'This file starts with "{",".join(table.iloc[0])[:80]}".'
        )
    lines = ([unescape(cell.strip()) for cell in line if cell.strip()] for line in table.to_numpy())
    return [line for line in lines if line]
