"""Structural errors under default settings, against the best peer on each fresh sample.

    python -m benchmarks.accuracy

The peers' errors do not depend on this project, so they are kept beside the peers between runs.
"""

import json

import k2ga_core as k2ga
from benchmarks import kit

NETWORKS = ["asia", "child", "insurance", "alarm", "hailfinder"]
NETWORKS += ["hepar2", "win95pts", "andes", "pigs"]
SEEDS = (101, 102, 103)


def peer_errors(name: str, seed: int) -> dict[str, int]:
    kit.peers_python()
    kept = kit.PEERS / f"errors-{name}-{seed}.json"
    if not kept.exists():
        rows = kit.table(name, seed=seed)
        peers = kit.peers_for(rows) + ["pyagrum-miic"] * (rows.shape[1] <= 250)
        runs = kit.run_peers(rows, peers, name, timeout=600)
        kept.write_text(json.dumps({run["peer"]: run["shd"] for run in runs}))
    return json.loads(kept.read_text())


def main() -> None:
    ours, theirs = dict.fromkeys(NETWORKS, 0), dict.fromkeys(NETWORKS, 0)
    for name in NETWORKS:
        for seed in SEEDS:
            rows = kit.table(name, seed=seed)
            ours[name] += kit.referee().judge(rows, k2ga.learn(rows).graph, kit.truth(name))["shd"]
            theirs[name] += min(peer_errors(name, seed).values())
    both = {"best peer": theirs, "K2GA": ours}
    print(kit.markdown({"": who, **row, "sum": sum(row.values())} for who, row in both.items()))
    print(
        f"\nK2GA makes {sum(ours.values()) / sum(theirs.values()):.0%} of the best peers' errors."
    )


if __name__ == "__main__":
    main()
