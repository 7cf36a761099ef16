"""The network with its tables, for other tools: BIF, XMLBIF, XDSL and NET.

pyAgrum's own writers round some formats to six digits, write names that it cannot read back,
and order XDSL's tables by the first parent where the format has the last.
"""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Comment, Element, SubElement, indent, tostring

import numpy as np

from k2ga_core.export.layout import positions
from k2ga_core.export.naming import RULES, net_text, note, unique_names, xml_text
from k2ga_core.network import Network
from k2ga_core.reading.spelling import counted


class Variable(NamedTuple):
    """A column under one format's names. The last parent changes fastest down `lines`."""

    column: str
    name: str
    states: list[str]
    parents: list[Variable]
    lines: np.ndarray


class Renaming(NamedTuple):
    """`state` is None where the column's own name changes."""

    column: str
    state: str | None
    written: str


def renamings(network: Network, format: str) -> list[Renaming]:
    """Each name that a file in this format spells otherwise than the table does."""
    rules, found, network = RULES[format], [], network.as_tables
    for column, name in unique_names(network.schema.names, rules.column).items():
        states = unique_names(network.schema.states[column], rules.state)
        found += [Renaming(column, None, name)] if name != column else []
        found += [Renaming(column, old, new) for old, new in states.items() if new != old]
    return found


def caution(network: Network) -> str:
    """What a file of tables loses of this network, or nothing."""
    if (copy := network.as_tables) is network:
        return ""
    text = "This file holds only tables, so it has a copy of the network with numbers finely cut."
    if lost := network.graph.size() - copy.graph.size():
        text += f" To keep the tables small, it leaves out {counted(lost, 'weak edge')}."
    return text


def bif(network: Network) -> bytes:
    variables, text = _variables(network, "bif"), ["network k2ga {", "}"]
    for each in variables:
        kind = f"  type discrete [ {len(each.states)} ] {{ {', '.join(each.states)} }};"
        text += [f"variable {each.name} {{", kind, "}"]
    for each in variables:
        given = " | " + ", ".join(parent.name for parent in each.parents) if each.parents else ""
        text.append(f"probability ( {each.name}{given} ) {{")
        settings = product(*(parent.states for parent in each.parents))
        for setting, line in zip(settings, each.lines, strict=True):
            start = f"({', '.join(setting)})" if setting else "table"
            text.append(f"  {start} {_numbers(line, ', ')};")
        text.append("}")
    return _joined(text + [f"// {line}" for line in _notes(network, "bif")])


def net(network: Network) -> bytes:
    variables, places = _variables(network, "net"), _places(network)
    text, top = ["net", "{", '  name = "k2ga";', "}"], max(y for _, y in places.values())
    for each in variables:
        x, y = places[each.column]
        states = " ".join(f'"{state}"' for state in each.states)
        text += [f"node {each.name}", "{", f'  label = "{net_text(each.column)}";']
        text += [f"  position = ({x} {top - y});", f"  states = ({states});", "}"]
    for each in variables:
        given = " | " + " ".join(parent.name for parent in each.parents) if each.parents else ""
        groups = [f"({_numbers(line)})" for line in each.lines]
        for size in (len(parent.states) for parent in reversed(each.parents)):
            starts = range(0, len(groups), size)
            groups = ["(" + "\n    ".join(groups[i : i + size]) + ")" for i in starts]
        text += [f"potential ( {each.name}{given} )", "{", f"  data = {groups[0]};", "}"]
    return _joined(text + [f"% {line}" for line in _notes(network, "net")])


def xmlbif(network: Network) -> bytes:
    variables, places = _variables(network, "xmlbif"), _places(network)
    root = Element("BIF", VERSION="0.3")
    body = SubElement(root, "NETWORK")
    _add(body, "NAME", ["k2ga"])
    for each in variables:
        element = SubElement(body, "VARIABLE", TYPE="nature")
        _add(element, "NAME", [each.name])
        _add(element, "OUTCOME", each.states)
        _add(element, "PROPERTY", [f"position = {places[each.column]}"])
    for each in variables:
        element = SubElement(body, "DEFINITION")
        _add(element, "FOR", [each.name])
        _add(element, "GIVEN", [parent.name for parent in each.parents])
        _add(element, "TABLE", [_numbers(each.lines)])
    return _document(root, _notes(network, "xmlbif"))


def xdsl(network: Network) -> bytes:
    root, places = Element("smile", version="1.0", id="k2ga"), _places(network)
    nodes, extensions = SubElement(root, "nodes"), SubElement(root, "extensions")
    drawing = SubElement(extensions, "genie", version="1.0", app="K2GA", name="k2ga")
    shown = unique_names(network.schema.names, xml_text)
    for each in _variables(network, "xdsl"):
        element = SubElement(nodes, "cpt", id=each.name)
        for state in each.states:
            SubElement(element, "state", id=state)
        if each.parents:
            _add(element, "parents", [" ".join(parent.name for parent in each.parents)])
        _add(element, "probabilities", [_numbers(each.lines)])
        node, (x, y) = SubElement(drawing, "node", id=each.name), places[each.column]
        _add(node, "name", [shown[each.column]])
        SubElement(node, "interior", color="e6f1f9")
        SubElement(node, "outline", color="0072b2")
        SubElement(node, "font", color="000000", name="Arial", size="8")
        _add(node, "position", [f"{x - 36} {y - 18} {x + 36} {y + 18}"])
    return _document(root, _notes(network, "xdsl"))


def _variables(network: Network, format: str) -> list[Variable]:
    """Parents come before their children, as XDSL demands."""
    rules, columns, network = RULES[format], network.schema.names, network.as_tables
    names, made = unique_names(columns, rules.column), dict[int, Variable]()
    for child, family in network.model.items():
        states = list(unique_names(network.schema.states[columns[child]], rules.state).values())
        lines = family.table.reshape(-1, len(states))
        if len(states) == 1:  # other tools refuse a variable with a single state
            states.append("never" if states != ["never"] else "never_2")
            lines = np.hstack([lines, np.zeros_like(lines)])
        parents = [made[parent] for parent in family.parents]
        made[child] = Variable(columns[child], names[columns[child]], states, parents, lines)
    return list(made.values())


def _notes(network: Network, format: str) -> list[str]:
    notes = [note(*each) for each in renamings(network, format)]
    return [text, *notes] if (text := caution(network)) else notes


def _places(network: Network) -> dict[str, tuple[int, int]]:
    places = positions(network.graph)
    left, top = (min(axis) - 80 for axis in zip(*places.values(), strict=True))
    return {name: (round(x - left), round(y - top)) for name, (x, y) in places.items()}


def _numbers(values: np.ndarray, between: str = " ") -> str:
    return between.join(map(repr, values.ravel().tolist()))


def _add(parent: Element, tag: str, texts: Iterable[str]) -> None:
    for text in texts:
        SubElement(parent, tag).text = text


def _document(root: Element, notes: list[str]) -> bytes:
    root.extend(Comment(f" {line} ") for line in notes)  # type: ignore[misc]
    indent(root)
    return _joined(['<?xml version="1.0" encoding="UTF-8"?>', tostring(root, "unicode")])


def _joined(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
