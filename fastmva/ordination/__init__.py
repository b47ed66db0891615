"""Maps of items in a few dimensions."""

__all__: list[str] = []
