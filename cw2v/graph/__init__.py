"""Graphs, and random walks on them."""

from cw2v.graph.graph import Graph
from cw2v.graph.walks import Walks

__all__ = ["Graph", "Walks"]
