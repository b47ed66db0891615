"""Metric and non-metric multidimensional scaling."""

__all__: list[str] = []
