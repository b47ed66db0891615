"""Hierarchical clustering. By a change of import, this replaces `scipy.cluster.hierarchy`."""

__all__: list[str] = []
