"""A network as JSON and one frame, for the project file."""

import math
from collections.abc import Mapping
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from k2ga_core.data import GAP, Schema
from k2ga_core.graph.structure import make_graph


def take_apart(
    schema: Schema, codes: np.ndarray, observed: np.ndarray, graph: nx.DiGraph, ess: float
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    edges = [
        [parent, child, about["weight"], about["compelled"], about["required"]]
        for parent, child, about in graph.edges(data=True)
    ]
    cells = pd.DataFrame({"code": codes.ravel(), "gap": observed.ravel() == GAP}, copy=False)
    return {"schema": schema.to_json(), "ess": ess, "edges": edges}, {"cells": cells}


def put_together(
    saved: Mapping[str, Any], frames: Mapping[str, pd.DataFrame]
) -> tuple[Schema, np.ndarray, np.ndarray, nx.DiGraph, float]:
    """What `take_apart` was given."""
    schema, ess = Schema.from_json(saved["schema"]), float(saved["ess"])
    codes, gaps = (
        frames["cells"][name].to_numpy(kind).reshape(len(schema.names), -1)
        for name, kind in (("code", np.uint8), ("gap", np.bool_))
    )
    if (codes.max(axis=1) >= schema.arity).any() or not 0 < ess < math.inf:
        raise ValueError("a number is out of range")
    weights = {(parent, child): weight for parent, child, weight, _, _ in saved["edges"]}
    pinned, required = ({tuple(edge[:2]) for edge in saved["edges"] if edge[i]} for i in (3, 4))
    observed = np.where(gaps, np.uint8(GAP), codes) if gaps.any() else codes
    return (
        schema,
        codes,
        observed,
        make_graph(schema.names, weights, pinned, required, weights),
        ess,
    )
