"""Shapley shares on the graph, and the edges that should not be there."""
