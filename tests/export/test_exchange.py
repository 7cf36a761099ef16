"""Each file is read by other tools, and every probability is matched by state name."""

import json
import re
import subprocess
from itertools import product
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pyagrum as gum
import pytest

from benchmarks import kit
from k2ga_core import K2GAError, export
from k2ga_core.export.exchange import renamings
from k2ga_core.graph.comparison import read_reference
from tests.network import naive

FORMATS = ["bif", "xmlbif", "xdsl", "net"]
AWKWARD = {
    "a b": ["(0, 5]", "naïve", "東京"],
    "a_b": ["< 5", "≥ 5"],
    "table": ["0", "1", "-1", "1.5", "1e5"],
    "node": ["default", "a  b", "a b", 'say "x" \\', "50%"],
    "2nd --> */ col": ["x\x01", "x\ny"],
    **{name: [*naive.HOSTILE[number:], "no"] for number, name in enumerate(naive.HOSTILE)},
}


@pytest.fixture(scope="module")
def awkward():
    names = list(AWKWARD)
    graph = nx.DiGraph([(names[i + step], names[i]) for i in range(7) for step in (1, 2)])
    graph.add_node("alone")
    table = naive.random_table(np.random.default_rng(0), graph, 500, AWKWARD)
    return naive.fitted(table.assign(constant="k").astype("category"), graph.edges)


@pytest.fixture(scope="module")
def plain():
    graph = nx.DiGraph([("Three", "Child"), ("Two", "Child"), ("Child", "Last")])
    graph.add_node("Alone")
    states = {"Three": ["low", "mid", "high"], "Two": ["yes", "no"], "Child": list("pqrs")}
    return naive.fitted(
        naive.random_table(np.random.default_rng(0), graph, 300, states), graph.edges
    )


def cells(network, format):
    """Each probability, with its column and its family's states as the file spells them."""
    quoted = r'("(?:[^"\\]|\\.)*")'
    note = rf"renamed: column {quoted}(?:, state {quoted})? is written {quoted}"
    found = re.findall(note, export.render(network, format).decode())
    written = {(json.loads(c), json.loads(s or "null")): json.loads(new) for c, s, new in found}
    assert written == {
        (each.column, each.state): each.written for each in renamings(network, format)
    }
    for child in network.graph:
        family = [*network.parents(child), child]
        settings = product(*(network.schema.states[name] for name in family))
        for states, chance in zip(settings, network.table(child).to_numpy().ravel(), strict=True):
            pairs = zip(family, states, strict=True)
            yield {written.get((n, None), n): written.get((n, s), s) for n, s in pairs}, chance


@pytest.mark.parametrize("format", ["bif", "xmlbif", "net"])
@pytest.mark.parametrize("which", ["plain", "awkward"])
def test_pyagrum_reads_equal_probabilities(which, format, request, tmp_path):
    network, path = (
        request.getfixturevalue(which),
        tmp_path / f"n.{format.replace('xmlbif', 'bifxml')}",
    )
    export.write(network, path)
    read = gum.loadBN(str(path))
    assert (read.size(), read.sizeArcs()) == (len(network.graph), network.graph.size())
    for setting, chance in cells(network, format):
        places = {n: read.variable(n).labels().index(state) for n, state in setting.items()}
        assert read.cpt(list(setting)[-1])[places] == pytest.approx(chance, rel=1e-6)


def test_xdsl_keeps_names_as_captions_and_runs_through_the_last_parent_first(awkward, tmp_path):
    # pyAgrum 3.3 takes the parents in the opposite order, so only pgmpy can check the tables.
    export.write(awkward, path := tmp_path / "n.xdsl")
    assert gum.loadBN(str(path)).names() == set(awkward.graph)
    table = ElementTree.parse(path).find("nodes/cpt[@id='a_b_2']")
    assert table.findtext("parents") == "a_b table"
    second_line = [float(word) for word in table.findtext("probabilities").split()[3:6]]
    assert second_line == awkward.table("a b").loc[("< 5", "1")].tolist()


@pytest.mark.parametrize("format", FORMATS)
def test_plain_names_are_kept(plain, format):
    assert renamings(plain, format) == []


def test_a_name_that_is_legal_wins_over_one_renamed_to_it(awkward):
    columns = {each.column: each.written for each in renamings(awkward, "bif") if not each.state}
    assert "a_b" not in columns
    assert columns["a b"] == "a_b_2"
    assert {each.state for each in renamings(awkward, "xmlbif")} == {"a  b", "x\x01", "x\ny"}


@pytest.mark.parametrize("format", [*FORMATS, "graphml", "csv", "txt"])
def test_every_graph_file_reads_back_under_the_names_as_typed(awkward, format):
    graph = read_reference(export.render(awkward, format))
    assert (set(graph), set(graph.edges)) == (set(awkward.graph), set(awkward.graph.edges))


def test_tables_cannot_be_written_from_a_graph(plain):
    with pytest.raises(K2GAError, match="Export the network"):
        export.render(plain.graph, "bif")


PGMPY = """
import json, sys
from pgmpy import readwrite
worst = 0
for path, format, cells in json.load(sys.stdin):
    model = getattr(readwrite, format.upper() + "Reader")(path).get_model()
    for setting, chance in cells:
        table = model.get_cpds(list(setting)[-1])
        place = tuple(table.state_names[name].index(setting[name]) for name in table.variables)
        worst = max(worst, abs(table.values[place] - chance))
print(worst)
"""


@pytest.mark.skipif(not (kit.PEERS / "bin/python").exists(), reason="the peers are not installed")
def test_pgmpy_reads_equal_probabilities(plain, awkward, tmp_path):
    # Its NET reader splits a quoted state at each space.
    files = [(plain, "net"), *product([plain, awkward], ["bif", "xmlbif", "xdsl"])]
    jobs = []
    for number, (network, format) in enumerate(files):
        export.write(network, path := tmp_path / f"{number}.{format}")
        jobs.append([str(path), format, list(cells(network, format))])
    command = [kit.PEERS / "bin/python", "-c", PGMPY]
    done = subprocess.run(command, input=json.dumps(jobs), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout) < 1e-12


BNLEARN = """
library(bnlearn)
graph <- model2network(readLines("awkward.txt", encoding = "UTF-8")[1])
cat(nnodes(graph), narcs(graph), narcs(read.bif("awkward.bif")), "\n")
cat(parents(graph, "a b"), "\n")
for (fit in list(read.bif("plain.bif"), read.net("plain.net")))
  cat(format(fit$Child$prob["q", "high", "yes"], digits = 15), "\n")
"""


@pytest.mark.skipif(not kit.RSCRIPT, reason="R is not installed")
def test_bnlearn_reads_the_model_string_and_the_tables(plain, awkward, tmp_path):
    for name in ("awkward.txt", "awkward.bif", "plain.bif", "plain.net"):
        export.write(plain if "plain" in name else awkward, tmp_path / name)
    (tmp_path / "read.R").write_text(BNLEARN)
    done = subprocess.run([kit.RSCRIPT, "read.R"], cwd=tmp_path, capture_output=True, text=True)
    if "no package called" in done.stderr:
        pytest.skip("bnlearn is not installed")
    assert done.returncode == 0, done.stderr
    sizes, parents, *chances = (line.split() for line in done.stdout.splitlines())
    assert (sizes, sorted(parents)) == (["11", "14", "14"], ["a_b", "table"])
    expected = plain.table("Child").loc[("high", "yes"), "q"]
    assert [float(each[0]) for each in chances] == pytest.approx([expected] * 2)
