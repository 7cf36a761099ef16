import networkx as nx
import numpy as np

from dashboard.charts import heatmap


def test_related_columns_sit_together():
    graph = nx.empty_graph("axbycz", nx.DiGraph)
    graph.add_edges_from(["ab", "cb", "xy", "yz"])
    assert "".join(heatmap.related_order(graph)) == "abcxyz"


def test_a_wide_heatmap_is_small_and_loses_neither_a_strong_nor_a_forbidden_cell():
    values, forbidden = np.zeros((1500, 1500)), np.zeros((1500, 1500), bool)
    values[3, 1499], forbidden[700, 12] = 0.5, True
    figure = heatmap.blocks(values, forbidden, np.arange(1500)[::-1], height=400)
    assert len(figure.to_json()) < 300_000
    assert np.argwhere(figure.data[0].z).tolist() == [[149, 0]]
    assert (figure.data[1].y.tolist(), figure.data[1].x.tolist()) == ([79], [148])
