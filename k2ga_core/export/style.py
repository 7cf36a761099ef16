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
    positive: str
    negative: str


LIGHT = Palette(
    "#ffffff", "#17212b", "#e6f1f9", "#0072b2", "#76828d", "#17212b", "#0072b2", "#d55e00"
)
DARK = Palette(
    "#0e1117", "#f2f5f7", "#17344a", "#56b4e9", "#8b97a2", "#f2f5f7", "#56b4e9", "#e69f00"
)
FONT = "DejaVu Sans"
FONT_SIZE = 14
# Paul Tol's muted colours, which colour-blind readers can tell apart.
HUB_COLOURS = ("#332288", "#44aa99", "#cc6677", "#999933", "#88ccee", "#882255", "#117733")
DENSE = 2  # edges to a node
_THINNEST = 0.5


class Stroke(NamedTuple):
    """One edge as it is drawn."""

    source: str
    target: str
    width: float
    head: bool
    required: bool
    weight: float | None
    sign: int = 0
    strength: float | None = None
    direction: float | None = None

    @property
    def role(self) -> str:
        """The field of a `Palette` that colours it."""
        if self.sign:
            return "positive" if self.sign > 0 else "negative"
        return "required" if self.required else "edge"

    def colour(self, palette: Palette = LIGHT) -> str:
        return getattr(palette, self.role)


def strokes(graph: nx.DiGraph) -> list[Stroke]:
    """The edges. Only a firm one has a head; without chances, any that is settled.

    Most strengths are near 1, so width also goes by the square root of the weight.
    """
    weights = [weight for *_, weight in graph.edges(data="weight", default=0)]
    most = max(filter(math.isfinite, weights), default=0)
    even = most <= 0 or min(weights) == most

    def width(weight: float, strength: float) -> float:
        full = 1.6 if even else 1.2 + 3.3 * math.sqrt(min(1, max(0, weight / most)))
        return round(_THINNEST + (full - _THINNEST) * strength, 2)

    return [
        Stroke(
            source,
            target,
            width(weight, about.get("strength", 1)),
            bool(about.get("firm", about.get("compelled", True))),
            bool(about.get("required", False)),
            None if even else weight,
            about.get("sign", 0),
            about.get("strength"),
            about.get("direction"),
        )
        for (source, target, about), weight in zip(graph.edges(data=True), weights, strict=True)
    ]


def is_dense(graph: nx.DiGraph) -> bool:
    return graph.size() > DENSE * max(10, len(graph) - nx.number_of_isolates(graph))


def hub_colours(graph: nx.DiGraph) -> dict[str, str]:
    """In a dense network, a colour for each busiest parent, by which the eye follows its edges.

    There are none where colour shows the sign.
    """
    if any(nx.get_edge_attributes(graph, "sign").values()):
        return {}
    hubs = sorted(graph, key=graph.out_degree, reverse=True) if is_dense(graph) else []
    return dict(zip(hubs, HUB_COLOURS, strict=False))


def legend(drawn: list[Stroke]) -> list[tuple[Stroke, str]]:
    """A sample edge and its meaning, for each kind that the drawing has."""
    plain = Stroke("", "", 1.6, True, False, None)
    line, weighed = plain._replace(head=False), any(each.strength is not None for each in drawn)
    kinds = [
        (
            any(each.head and not each.required for each in drawn),
            plain,
            "Firm: the direction is stable"
            if weighed
            else "Settled: every equivalent network has this arrow",
        ),
        (
            any(not each.head for each in drawn),
            line,
            "No head: it could point either way"
            if weighed
            else "Unsettled: the data fits either direction",
        ),
        (any(each.required for each in drawn), plain._replace(required=True), "Required by you"),
        (
            any(each.sign > 0 for each in drawn),
            line._replace(sign=1),
            "They rise together, other things equal",
        ),
        (
            any(each.sign < 0 for each in drawn),
            line._replace(sign=-1),
            "One falls as the other rises, other things equal",
        ),
        (
            len({each.width for each in drawn}) > 1,
            line._replace(width=4.5),
            "Wider: a stronger link" if weighed else "Wider: the score would lose more without it",
        ),
    ]
    return [(sample, meaning) for present, sample, meaning in kinds if present]
