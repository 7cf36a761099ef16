"""Ask Graphviz for a layout."""

from k2ga_core.graph.graphviz import run_graphviz


def centres(source: str) -> dict[int, tuple[float, float]]:
    """Where Graphviz puts the nodes n0, n1 and so on, in points. y grows upward."""
    lines = run_graphviz(source, "plain").decode().split("\n")
    nodes = (line.split(" ", 4) for line in lines if line.startswith("node n"))
    return {int(node[1:]): (float(x) * 72, float(y) * 72) for _, node, x, y, _ in nodes}
