"""How a network looks, the same in pictures, in the HTML file and on the page."""

import math
from typing import NamedTuple

import networkx as nx


class Palette(NamedTuple):
    """Blue, grey and orange, which stay apart under each kind of colour blindness."""

    background: str
    text: str
    node: str
    border: str
    edge: str
    required: str


LIGHT = Palette("#ffffff", "#17212b", "#e6f1f9", "#0072b2", "#55626e", "#d55e00")
DARK = Palette("#0e1117", "#f2f5f7", "#17344a", "#56b4e9", "#a4b0ba", "#e69f00")
FONT = "DejaVu Sans"
FONT_SIZE = 14
# Paul Tol's muted colours, which colour-blind readers can tell apart.
HUB_COLOURS = ("#332288", "#44aa99", "#cc6677", "#999933", "#88ccee", "#882255", "#117733")
DENSE = 2  # edges to a node


class Stroke(NamedTuple):
    """One edge as it is drawn."""

    source: str
    target: str
    width: float
    head: bool
    required: bool
    weight: float | None


def strokes(graph: nx.DiGraph) -> list[Stroke]:
    """The edges. Widths go by the square root of the weight, since weights span decades."""
    weights = [weight for *_, weight in graph.edges(data="weight", default=0)]
    most = max(filter(math.isfinite, weights), default=0)
    even = most <= 0 or min(weights) == most
    return [
        Stroke(
            source,
            target,
            1.6 if even else round(1 + 3.5 * math.sqrt(min(1, max(0, weight / most))), 2),
            bool(about.get("compelled", True)),
            bool(about.get("required", False)),
            None if even else weight,
        )
        for (source, target, about), weight in zip(graph.edges(data=True), weights, strict=True)
    ]


def is_dense(graph: nx.DiGraph) -> bool:
    return graph.size() > DENSE * max(10, len(graph) - nx.number_of_isolates(graph))


def hub_colours(graph: nx.DiGraph) -> dict[str, str]:
    """In a dense network, a colour for each busiest parent, by which the eye follows its edges."""
    hubs = sorted(graph, key=graph.out_degree, reverse=True) if is_dense(graph) else []
    return dict(zip(hubs, HUB_COLOURS, strict=False))


def legend(drawn: list[Stroke]) -> list[tuple[Stroke, str]]:
    """A sample edge and its meaning, for each kind that the drawing has."""
    plain = Stroke("", "", 1.6, True, False, None)
    kinds = [
        (
            any(each.head and not each.required for each in drawn),
            plain,
            "Settled: every equivalent network has this arrow",
        ),
        (
            any(not each.head for each in drawn),
            plain._replace(head=False),
            "Unsettled: the data fits either direction",
        ),
        (any(each.required for each in drawn), plain._replace(required=True), "Required by you"),
        (
            any(each.weight is not None for each in drawn),
            plain._replace(width=4.5, head=False),
            "Wider: the score would lose more without it",
        ),
    ]
    return [(sample, meaning) for present, sample, meaning in kinds if present]
