"""GES against pgmpy's, both by BIC, and both against the true network.

python -m benchmarks.ges
"""

import networkx as nx

import k2ga_core as k2ga
from benchmarks import kit

PGMPY = """
import json, sys, pandas
from pgmpy.estimators import GES
table = pandas.read_csv(sys.argv[1], dtype="category")
found = GES(table).estimate(scoring_method="bic-d")
print(json.dumps({"edges": list((found.to_dag() if hasattr(found, "to_dag") else found).edges())}))
"""


def main() -> None:
    lines, errors = [], kit.referee().errors
    for name, size in (("asia", 10_000), ("asia", 300_000), ("child", 50_000)):
        rows, truth = kit.table(name, size), kit.truth(name).graph
        ours = k2ga.learn(rows, method="ges", score="bic", edge_penalty=0).graph
        theirs = nx.DiGraph(map(tuple, kit.run_script(PGMPY, rows)[0]["edges"]))
        lines.append(
            {"network": name, "rows": size, "our errors": errors(ours, truth)["shd"]}
            | {
                "pgmpy's errors": errors(theirs, truth)["shd"],
                "ours against pgmpy's": errors(ours, theirs)["shd"],
            }
        )
    print(kit.markdown(lines))


if __name__ == "__main__":
    main()
