"""Structural errors under default settings, against the best peer; and how soon those runs end.

    python -m benchmarks.accuracy [--quick]

The peers' errors do not depend on this project, so they are kept beside the peers between runs.
`--quick` runs no peer. It takes the kit's figures for the best peer, which are from another sample.
"""

import json
import sys
from typing import Any

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core.learning.learner import warm_up

BEST_PEER = {"asia": 1, "child": 0, "insurance": 8, "alarm": 4, "hailfinder": 36}
BEST_PEER |= {"hepar2": 46, "win95pts": 29, "andes": 47, "pigs": 0}
SEEDS = (101, 102, 103)


def peer_errors(name: str, seed: int) -> dict[str, int]:
    kit.peers_python()
    kept = kit.PEERS / f"shd-{name}-{seed}.json"
    if not kept.exists():
        rows = kit.table(name, seed=seed)
        peers = kit.peers_for(rows) + ["pyagrum-miic"] * (rows.shape[1] <= 250)
        runs = kit.run_peers(rows, peers, name, timeout=200)
        kept.write_text(json.dumps({run["peer"]: run["shd"] for run in runs}))
    return json.loads(kept.read_text())


def measure(name: str, size: int = 10_000, seeds: tuple = SEEDS, **options: Any) -> dict[str, Any]:
    """The errors summed over the samples, and the run that went on longest after its last gain."""
    errors, endings = 0, []
    for seed in seeds:
        rows = kit.table(name, size, seed)
        result = k2ga.learn(rows, **options)
        if truth := kit.truth(name):
            errors += kit.referee().errors(result.graph, truth.graph.subgraph(rows.columns))["shd"]
        history = result.history
        gained = history["seconds"][history["best"].diff().fillna(1) >= 1].iloc[-1]
        endings.append((result.seconds / max(4 * gained, 2), gained, result.seconds))
    late, gained, ended = max(endings)
    return {"table": name, "rows": size, "errors": errors if truth else None} | {
        "last gain, s": gained, "ended, s": ended, "in time": "yes" if late <= 1 else "NO",
    }  # fmt: skip


def main(quick: bool) -> None:
    warm_up()
    lines = []
    for name, usual in BEST_PEER.items():
        theirs = sum(usual if quick else min(peer_errors(name, seed).values()) for seed in SEEDS)
        lines.append(measure(name) | {"best peer's errors": theirs})
    ours, theirs = (sum(line[key] for line in lines) for key in ("errors", "best peer's errors"))
    lines.append(measure("barley", seeds=SEEDS[:1]))
    lines.append(measure("alarm" if quick else "barley", 150_000, SEEDS[:1]))
    for name in () if quick else ("many-states", "mushroom", "plants", "baudio", "link", "munin"):
        lines.append(measure(name, seeds=SEEDS[:1]))
    print(kit.markdown(lines))
    print(f"\nK2GA makes {ours} errors to the best peers' {theirs}: {ours / theirs:.0%}.")
    for score in () if quick else ("blend", "bdeu"):
        errors = sum(measure(name, 1000, score=score)["errors"] for name in BEST_PEER)
        print(f"At 1,000 rows, {score} makes {errors}.")


if __name__ == "__main__":
    main("--quick" in sys.argv)
