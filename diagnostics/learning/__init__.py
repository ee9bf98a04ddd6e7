"""Regression, networks and Shapley values, which know nothing of plants."""
