"""Draw a sample table from a network: `python -m sample_data.draw alarm.bif.gz`.

Writes NAME.csv and NAME-edges.csv beside this script.
"""

import gzip
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum

from sample_data import FOLDER

ROWS = 10_000
SEED = 2007


def load(path: Path) -> pyagrum.BayesNet:
    """A network from a BIF file, which may be gzipped."""
    content = path.read_bytes()
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "network.bif")
        plain.write_bytes(gzip.decompress(content) if path.suffix == ".gz" else content)
        return pyagrum.loadBN(str(plain))


def draw(network: pyagrum.BayesNet) -> pd.DataFrame:
    """Sample each variable given its parents, causes first."""
    random = np.random.default_rng(SEED)
    codes: dict[str, np.ndarray] = {}
    for node in network.topologicalOrder():
        table = network.cpt(node)
        name, *parents = table.names
        chances = table.toarray()[tuple(codes[parent] for parent in reversed(parents))]
        codes[name] = (random.random((ROWS, 1)) > chances.cumsum(-1)[..., :-1]).sum(1)
    variables = map(network.variable, sorted(network.nodes()))
    return pd.DataFrame({v.name(): np.array(v.labels())[codes[v.name()]] for v in variables})


def main(path: Path) -> None:
    network, name = load(path), path.name.partition(".")[0]
    draw(network).to_csv(FOLDER / f"{name}.csv", index=False, lineterminator="\n")
    edges = sorted([network.variable(end).name() for end in arc] for arc in network.arcs())
    pd.DataFrame(edges, columns=["source", "target"]).to_csv(
        FOLDER / f"{name}-edges.csv", index=False, lineterminator="\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
