"""K2GA beside the peers and the yardstick: the time to the fastest peer's score, and to the record.

    python -m benchmarks.peers [--quick] [TABLE ...]

All score by BDeu with an equivalent sample size of 1, no edge penalty and at most 8 parents. With
no table named, it runs them all and redraws the plot in docs/images. `--quick` runs only the race
against the two fastest peers, and leaves out Link and Munin.
"""

import sys
from functools import partial
from statistics import geometric_mean, median
from typing import Any

import pandas as pd

import k2ga_core as k2ga
from benchmarks import kit
from k2ga_core.learning.learner import warm_up

# The best score known before, and the seconds allowed to come within a nat of it.
RECORDS = {
    "asia": (-22_219, 0.3),
    "child": (-122_509, 0.5),
    "mushroom": (-75_392, 3),
    "insurance": (-132_509, 1),
    "alarm": (-105_066, 1),
    "msweb": (-239_269, 6),
    "hailfinder": (-497_966, 3),
    "plants": (-226_889, 6),
    "hepar2": (-326_400, 3),
    "win95pts": (-90_682, 10),
    "baudio": (-613_723, 6),
    "dna": (-128_767, 6),
    "andes": (-932_091, 6),
    "pigs": (-3_314_676, 10),
    "link": (-2_110_859, 40),
    "munin": (-1_786_116, 20),
}
SEEDS, RECORD_SEEDS = range(5), range(3)
WIDE, TOO_WIDE_FOR_PEERS = 37, 700
MANY_STATES = ["barley", "many-states"]
PLAIN: dict[str, Any] = {"score": "bdeu", "edge_penalty": 0}


def reach(rows: pd.DataFrame, score: float, seconds: float, seed: int) -> tuple[float, Any]:
    """The time of one whole call that stops at a score, and its checked result."""
    options: dict[str, Any] = {"target_score": score, "time_limit": seconds, "patience": None}
    taken, result = kit.timed(partial(k2ga.learn, rows, **PLAIN, seed=seed, **options))
    if seed == 0 and abs(kit.referee().bdeu(rows, result.graph) - result.score) > 0.01:
        sys.exit("The referee disagrees with K2GA's score.")
    return (taken if result.stop_reason == "target_score" else float("inf")), result


def race(rows: pd.DataFrame, peers: list[dict[str, Any]]) -> dict[str, Any]:
    fastest = min(peers, key=lambda run: run["seconds"])
    ours = median(reach(rows, fastest["bdeu"] - 0.01, 60, seed)[0] for seed in SEEDS)
    return {"fastest peer": fastest["peer"], "peer, s": fastest["seconds"], "K2GA, s": ours} | {
        "times sooner": fastest["seconds"] / ours
    }


def other_rivals(rows: pd.DataFrame, peers: list[dict[str, Any]]) -> dict[str, Any]:
    fastest = min(peers, key=lambda run: run["seconds"])
    climb = partial(k2ga.learn, rows, method="hill-climbing", **PLAIN)
    allowed = max(0.3, fastest["seconds"] / 5)
    sketch = kit.run_script("yardstick.py", rows, allowed, "--beat", fastest["bdeu"])[0]
    return {"yardstick, s": sketch["reached_at"], "our hill climbing, s": kit.timed(climb, 3)[0]}


def run_each(rows: pd.DataFrame, names: list[str], least_wait: float) -> list[dict[str, Any]]:
    """Each peer gets as long as the fastest so far took, or `least_wait` seconds."""
    peers: list[dict[str, Any]] = []
    for name in names:
        wait = max(least_wait, min((run["seconds"] for run in peers), default=600))
        peers += kit.run_peers(rows, [name], timeout=wait)
    return peers


def quick_races(names: list[str]) -> list[dict[str, Any]]:
    speeds = []
    for name in names:
        rows = kit.table(name)
        peers = run_each(rows, ["pybnesian-hc", "pyagrum-hc"], 3)
        speeds.append({"table": name, "columns": rows.shape[1]} | race(rows, peers))
        print(speeds[-1], file=sys.stderr)
    return speeds


def print_speeds(speeds: list[dict[str, Any]]) -> None:
    print(kit.markdown(speeds), end="\n\n")
    for label, columns in (("All tables", 0), (f"Those of {WIDE} columns or more", WIDE)):
        if ratios := [row["times sooner"] for row in speeds if row["columns"] >= columns]:
            print(f"{label}: geometric mean {geometric_mean(ratios):.0f}, least {min(ratios):.1f}.")


def draw(panel: Any, name: str, peers: list[dict[str, Any]], history: pd.DataFrame) -> None:
    top = max(RECORDS[name][0], history["best"].max())
    gaps = top - history["best"]
    panel.step(history["seconds"], gaps, ".-", where="post", markersize=3, label="K2GA")
    styles = {"pybnesian": "sC1", "pyagrum": "^C2", "bnlearn": "DC3", "pgmpy": "XC4"}
    styles["andrey"] = "PC5"
    for run in peers:
        library = run["peer"].split("-")[0]
        panel.plot(run["seconds"], max(top - run["bdeu"], 0), styles[library], label=library)
    panel.set(xscale="log", yscale="symlog")
    panel.set_ylim(3 * max(10, gaps.max(), *(top - run["bdeu"] for run in peers)), -0.5)


def main(names: list[str], quick: bool) -> None:
    warm_up()
    if quick:
        usual = [name for name in RECORDS if name not in ("link", "munin")]
        print_speeds(quick_races(names or usual + MANY_STATES))
        return
    figure, panels = kit.chart_grid(list(RECORDS), 4)
    speeds, scores = quick_races([name for name in MANY_STATES if name in names or not names]), []
    for name in [name for name in RECORDS if name in names or not names]:
        rows, (record, allowed) = kit.table(name), RECORDS[name]
        about = {"table": name, "columns": rows.shape[1]}
        peers = (
            run_each(rows, kit.peers_for(rows), 30) if rows.shape[1] < TOO_WIDE_FOR_PEERS else []
        )
        if peers:
            speeds.append(about | race(rows, peers) | other_rivals(rows, peers))
        runs = [reach(rows, record - 1, allowed, seed) for seed in RECORD_SEEDS]
        scores.append(
            about
            | {"best peer": max((run["bdeu"] for run in peers), default=None), "record": record}
            | {"allowed, s": allowed}
            | {f"seed {seed}, s": taken for seed, (taken, _) in enumerate(runs)}
        )
        draw(panels[name], name, peers, runs[0][1].history)
        print(speeds[-1:], scores[-1], [run.score for _, run in runs], file=sys.stderr)

    print(kit.markdown(scores), end="\n\n")
    print_speeds(speeds)
    if not names:
        lines, labels = panels["alarm"].get_legend_handles_labels()
        legend = dict(zip(labels, lines, strict=True))
        figure.legend(legend.values(), legend, loc="outside upper center", ncols=5, frameon=False)
        figure.supxlabel("seconds")
        figure.supylabel("nats below the best score known")
        figure.savefig(kit.DOCS / "images" / "score-against-time.png", dpi=90)


if __name__ == "__main__":
    main([name for name in sys.argv[1:] if name != "--quick"], "--quick" in sys.argv)
