"""Read a network with its tables from BIF, XMLBIF, XDSL or NET. The content decides which.

pyAgrum's readers refuse names that published networks have, and misorder XDSL's parents.
"""

import json
import math
import re
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from k2ga_core import limits
from k2ga_core.data import Schema
from k2ga_core.data.schema import Column
from k2ga_core.errors import K2GAError
from k2ga_core.network.local.tables import Given
from k2ga_core.network.model import Network
from k2ga_core.reading.unpack import Source, load

_QUOTED = r'"(?:[^"\\\n]|\\.)*"'
_RENAMED = re.compile(
    rf"renamed: column ({_QUOTED})(?:, state ({_QUOTED}))? is written ({_QUOTED})"
)
_BODY = rf'\{{((?:{_QUOTED}|[^{{}}"]|\{{[^{{}}]*+\}})*+)\}}'
ROUNDING = 0.02  # how far from 1 a line of a table may sum


class Node(NamedTuple):
    """In `numbers` the child changes fastest, and then the last parent."""

    name: str
    parents: list[str]
    numbers: np.ndarray


type Parsed = tuple[dict[str, list[str]], list[Node]]


def read_network(source: Source) -> Network:
    """A network that answers questions with no table behind it.

    Names that an export had to spell otherwise come back as they were.
    """
    content = bytes(load(source))
    try:
        text = content.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        text = content.decode("latin-1").strip()
    try:
        states, nodes = _parsed(text)
        renamed = [[json.loads(part or "null") for part in each] for each in _RENAMED.findall(text)]
    except K2GAError:
        raise
    except (ElementTree.ParseError, LookupError, TypeError, ValueError) as error:
        raise K2GAError(f"The network's file is damaged: {error}.") from error
    if not states:
        raise K2GAError(
            "The file holds no network with probabilities. Give BIF, XMLBIF, XDSL or NET, "
            "or fit a bare graph to a table."
        )
    if len(states) > limits.COLUMNS:
        raise K2GAError(f"The network has {len(states):,} nodes; the limit is {limits.COLUMNS:,}.")
    own = {written: column for column, state, written in renamed if state is None}
    labels = {(column, written): state for column, state, written in renamed if state is not None}
    columns = []
    for written, some in states.items():
        name = own.get(written, written)
        columns.append(_column(name, [labels.get((name, state), state) for state in some]))
    numbers = {name: number for number, name in enumerate(states)}
    tables = {each.child: each for each in (_table(node, states, numbers) for node in nodes)}
    for name, number in numbers.items():
        if number not in tables:
            raise K2GAError(f'The file gives "{name}" no probabilities.')
    if len({column.name for column in columns}) < len(columns):
        raise K2GAError("The network's file is damaged: two of its nodes have one name.")
    return Network.of_tables(Schema.of(columns), tables)


def _column(name: str, states: list[str]) -> Column:
    if not 0 < len(set(states)) == len(states) <= limits.STATES:
        raise K2GAError(f'"{name}" must have 1 to {limits.STATES} states, all different.')
    return Column(name, name, "categories", states, list(states), {})


def _table(node: Node, states: dict[str, list[str]], numbers: dict[str, int]) -> Given:
    family = [*node.parents, node.name]
    for name in family:
        if name not in states or family.count(name) > 1:
            raise K2GAError(f'The table of "{node.name}" names "{name}" twice, or undeclared.')
    shape = _shape(family, states)
    if node.numbers.size != math.prod(shape):
        raise K2GAError(
            f'The table of "{node.name}" has {node.numbers.size:,} numbers, and needs '
            f"{math.prod(shape):,}."
        )
    table = node.numbers.reshape(shape)
    sums = table.sum(axis=-1, keepdims=True)
    if not ((table >= 0).all() and (abs(sums - 1) <= ROUNDING).all()):
        raise K2GAError(f'Each line in the table of "{node.name}" must be chances that sum to 1.')
    order = [*np.argsort([numbers[parent] for parent in node.parents]), len(node.parents)]
    return Given(tuple(numbers[family[i]] for i in order), (table / sums).transpose(order))


def _shape(family: list[str], states: dict[str, list[str]]) -> list[int]:
    shape = [len(states[name]) for name in family]
    if math.prod(shape) > limits.TABLE_CELLS:
        raise K2GAError(
            f'The table of "{family[-1]}" has {math.prod(shape):,} cells; the limit is '
            f"{limits.TABLE_CELLS:,}."
        )
    return shape


def _parsed(text: str) -> Parsed:
    if text.startswith("<"):
        root = ElementTree.fromstring(text)
        return _xdsl(root) if root.tag == "smile" else _xmlbif(root)
    hugin = re.search(r"\bpotential\s*\(", text) and not re.search(r"\bprobability\s*\(", text)
    comment = r"%.*" if hugin else r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
    text = re.sub(rf"({_QUOTED})|{comment}", lambda found: found[1] or "", text)
    return _net(text) if hugin else _bif(text)


def _words(text: str) -> list[str]:
    return [word.strip('"') for word in re.findall(r'"[^"]*"|[^\s|,]+', text)]


def _numbers(text: str) -> np.ndarray:
    return np.array(re.findall(r"[^\s,()]+", text), float)


def _bif(text: str) -> Parsed:
    states = {
        name.strip('"'): _words(re.findall(r"\]\s*\{([^{}]*)\}", body)[0])
        for name, body in re.findall(rf"\bvariable\s+({_QUOTED}|[^\s{{]+)\s*{_BODY}", text)
    }
    nodes = []
    for head, body in re.findall(rf"\bprobability\s*\(([^(){{}}]*)\)\s*{_BODY}", text):
        name, *parents = _words(head)
        table = np.full(_shape([*parents, name], states), np.nan)
        for line in map(str.strip, body.split(";")):
            if line.startswith("("):
                setting, _, numbers = line[1:].rpartition(")")
                pairs = zip(parents, _words(setting), strict=True)
                table[*(states[parent].index(state) for parent, state in pairs)] = _numbers(numbers)
            elif line.startswith("table"):  # here the child changes slowest
                table[:] = _numbers(line[5:]).reshape(len(states[name]), -1).T.reshape(table.shape)
            elif line.startswith("default"):
                table = np.where(np.isnan(table), _numbers(line[7:]), table)
        nodes.append(Node(name, parents, table))
    return states, nodes


def _net(text: str) -> Parsed:
    if found := re.search(r"(?m)^\s*(continuous\s+node|decision|utility)\s+(\w+)", text):
        raise _not_plain(found[2], found[1])
    states = {
        name: _words(re.findall(rf'\bstates\s*=\s*\(((?:{_QUOTED}|[^")])*+)\)', body)[0])
        for name, body in re.findall(rf"\bnode\s+(\w+)\s*{_BODY}", text)
    }
    nodes = []
    for head, body in re.findall(rf"\bpotential\s*\(([^()]*)\)\s*{_BODY}", text):
        name, *parents = _words(head)
        nodes.append(Node(name, parents, _numbers("".join(re.findall(r"\bdata\s*=([^;]*)", body)))))
    return states, nodes


def _xmlbif(root: ElementTree.Element) -> Parsed:
    def texts(element: ElementTree.Element, *tags: str) -> list[str]:
        return [(each.text or "").strip() for each in element if each.tag in tags]

    states = {texts(v, "NAME")[0]: texts(v, "OUTCOME", "VALUE") for v in root.iter("VARIABLE")}
    return states, [
        Node(texts(each, "FOR")[0], texts(each, "GIVEN"), _numbers(each.findtext("TABLE", "")))
        for each in root.iterfind(".//FOR/..")
    ]


def _xdsl(root: ElementTree.Element) -> Parsed:
    states, nodes = {}, []
    for each in root.iterfind("nodes/*[@id]"):
        name = each.attrib["id"]
        own = states[name] = [state.attrib["id"] for state in each.iterfind("state")]
        if each.tag == "deterministic":
            results = [own.index(state) for state in each.findtext("resultingstates", "").split()]
            numbers = 1.0 * (np.array(results)[:, None] == np.arange(len(own)))
        elif each.tag == "cpt":
            numbers = _numbers(each.findtext("probabilities", ""))
        else:
            raise _not_plain(name, each.tag)
        nodes.append(Node(name, each.findtext("parents", "").split(), numbers))
    return states, nodes


def _not_plain(name: str, kind: str) -> K2GAError:
    return K2GAError(f'"{name}" is of the kind "{kind}". Save it as a chance node with a table.')
