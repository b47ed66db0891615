"""The wording of errors: each names the argument, the first few offenders and the remedy."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from fastmva._base.types import Names

SHOWN = 5


def first_few(words: Sequence[str], total: int | None = None) -> str:
    """Join the first few of `total` words, and count the others."""
    hidden = (len(words) if total is None else total) - min(len(words), SHOWN)
    return ", ".join(words[:SHOWN]) + (f" and {hidden:,} more" if hidden else "")


def name_of(position: int, names: Names | None) -> str:
    """An item or column as its user knows it."""
    return str(position) if names is None else repr(names[position : position + 1].tolist()[0])


def listing(noun: str, positions: ArrayLike, names: Names | None = None) -> str:
    """Such as "row 3" or "columns 'a', 'b'"."""
    found = np.atleast_1d(positions)
    words = [name_of(position, names) for position in found[:SHOWN]]
    return f"{noun}{'s' if len(found) > 1 else ''} {first_few(words, len(found))}"


def unknown_choice(argument: str, value: object, choices: Iterable[object]) -> Exception:
    """The error for a value that is none of the choices."""
    from difflib import get_close_matches

    choices = list(choices)
    words = [choice for choice in choices if isinstance(choice, str)]
    close = get_close_matches(value.lower(), words, n=1) if isinstance(value, str) else []
    hint = f" Did you mean {close[0]!r}?" if close else ""
    error = ValueError if any(isinstance(value, type(choice)) for choice in choices) else TypeError
    return error(f"{argument} must be one of {', '.join(map(repr, choices))}, not {value!r}.{hint}")


def in_bytes(count: float) -> str:
    """Such as "1,600,000,000 bytes (1.6 GB)"."""
    rounded = f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"
    return f"{int(count):,} bytes ({rounded})"
