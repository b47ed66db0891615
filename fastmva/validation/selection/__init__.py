"""How many clusters there are, and whether they hold."""

__all__: list[str] = []
