"""How many clusters there are, and whether they hold."""

from fastmva.validation.selection._choose import KChoice, choose_k
from fastmva.validation.selection._stability import Stability, stability

__all__ = ["KChoice", "Stability", "choose_k", "stability"]
