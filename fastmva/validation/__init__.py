"""How good a clustering is."""

__all__: list[str] = []
