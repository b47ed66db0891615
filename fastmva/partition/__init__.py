"""Clustering into a given number of groups."""

__all__: list[str] = []
