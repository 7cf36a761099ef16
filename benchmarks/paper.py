"""Section V of Faulkner's paper again, with its settings: Figures 2 and 3, and Tables II to IV.

python -m benchmarks.paper
"""

from statistics import mean, median
from typing import Any

import networkx as nx

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core.learning.learner import warm_up
from k2ga_core.learning.result import Result

TABLES, SEEDS = ["asia", "alarm", "mushroom", "msweb"], range(5)


def edge_errors(learned: nx.DiGraph, truth: nx.DiGraph) -> dict[str, int]:
    """Errors between the graphs themselves, as the paper counts them, and between their classes."""
    found, wanted = set(learned.edges), set(truth.edges)
    turned = sum((child, parent) in wanted for parent, child in found)
    errors = {"reversed": turned, "missing": len(wanted - found) - turned}
    errors["extra"] = len(found - wanted) - turned
    between_classes = kit.referee().errors(learned, truth)["shd"]
    return errors | {"all": sum(errors.values()), "between classes": between_classes}


def draw(runs: dict[str, list[Result]], file: str) -> None:
    figure, panels = kit.chart_grid(TABLES, 4)
    for name, results in runs.items():
        for result in results:
            panels[name].plot(result.history["generation"], result.history["best"], linewidth=1)
    figure.supxlabel("generation")
    figure.supylabel("best Bayes score")
    figure.savefig(kit.DOCS / "images" / file, dpi=90)


def main() -> None:
    warm_up()
    tables = {name: kit.table(name) for name in TABLES}
    fixed, adaptive = (
        {
            name: [k2ga.learn(rows, preset="paper", adaptive=adapt, seed=seed) for seed in SEEDS]
            for name, rows in tables.items()
        }
        for adapt in (False, True)
    )
    draw(fixed, "paper-figure-2.png")
    draw(adaptive, "paper-figure-3.png")

    summaries = (("worst", min), ("mean", mean), ("best", max))
    scores = [
        {"table": name}
        | {
            f"{label}: {word}": summary([run.score for run in runs[name]])
            for label, runs in (("fixed C", fixed), ("adaptive C", adaptive))
            for word, summary in summaries
        }
        | {
            "default preset": k2ga.learn(
                rows, score="bdeu", edge_penalty=0, max_parents=3, min_rows=0
            ).score
        }
        for name, rows in tables.items()
    ]
    errors = [
        {"table": name, "seed": seed} | edge_errors(run.graph, kit.truth(name).graph)
        for name in ("asia", "alarm")
        for seed, run in enumerate(adaptive[name])
    ]
    asia, names = kit.truth("asia").graph.to_undirected(), list(kit.truth("asia").states)
    final = adaptive["asia"][0].connection_probabilities
    connections = [
        {"": a}
        | {
            b: ("**{:.3f}**" if asia.has_edge(a, b) else "{:.3f}").format(final.loc[a, b])
            for b in names
        }
        for a in names
    ]
    cache = [
        {"table": name, "seed": seed, "local scores": run.local_scores}
        | {"from the cache": run.cache_hits, "share": f"{run.cache_hit_rate:.1%}"}
        for name in ("alarm", "mushroom")
        for seed, run in enumerate(adaptive[name])
    ]
    tables_out: list[Any] = [scores, errors, connections, cache]
    print(*map(kit.markdown, tables_out), sep="\n\n")

    ours, _ = kit.timed(lambda: k2ga.learn(tables["alarm"], preset="paper"), 3)
    theirs = median(kit.run_peers(tables["alarm"], ["pgmpy-hc"])[0]["seconds"] for _ in range(3))
    print(f"\nAlarm: {ours:.2f} s for a paper run, {theirs:.2f} s for pgmpy's hill climb.")


if __name__ == "__main__":
    main()
