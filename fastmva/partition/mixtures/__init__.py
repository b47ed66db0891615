"""Model-based clustering by Gaussian mixtures."""

__all__: list[str] = []
