"""What the estimators share: scikit-learn's conventions for tables, seeds and options."""

# mypy: disable-error-code="import-untyped, misc"
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from fastmva._base.arguments import read_count
from fastmva._base.tables import Table, check_table, read_numbers

SILENT = "nothing is printed, but fastmva.config(progress=True) shows a bar"


class Estimator(BaseEstimator):
    #: Options of scikit-learn's that we lack: the one value that each may take, and why.
    _fixed: ClassVar[dict[str, tuple[Any, str]]] = {}

    def _read_training_rows(self, X: Any, least: int = 1) -> NDArray[Any]:
        for option, (allowed, reason) in self._fixed.items():
            value = getattr(self, option)
            if value is not allowed and not (np.isscalar(value) and value == allowed):
                raise ValueError(
                    f"{type(self).__name__} supports only {option}={allowed!r}: {reason}."
                )
        return self._read_rows(X, reset=True, ensure_min_samples=least)

    def _read_new_rows(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        return self._read_rows(X, reset=False)

    def _read_rows(self, X: Any, **checks: Any) -> NDArray[Any]:
        if isinstance(X, np.ma.MaskedArray):  # scikit-learn would read what lies under the mask
            X = read_numbers(X, "X").values
        checks.update(ensure_all_finite=False, ensure_non_negative=self._is_precomputed())
        try:
            checked = validate_data(self, X, dtype=[np.float64, np.float32], **checks)
        except (TypeError, ValueError) as error:
            _note_the_cell(error, X)
            raise
        rows: NDArray[Any] = np.require(checked, requirements=["C", "A"])
        check_table(Table(rows, None, getattr(self, "feature_names_in_", None)), "X")
        return rows

    def _metric(self) -> Any:
        return getattr(self, "metric", "euclidean")

    def _is_precomputed(self) -> bool:
        return is_word(self._metric(), "precomputed")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self._is_precomputed()
        return tags


def _note_the_cell(error: Exception, X: Any) -> None:
    """scikit-learn's conventions fix the error, which does not say where a non-number is."""
    try:
        read_numbers(X, "X")
    except (TypeError, ValueError) as named:
        error.add_note(str(named))


def is_word(value: object, word: str) -> bool:
    """Equality that is safe for an option that may also be an array."""
    return isinstance(value, str) and value == word


def read_cluster_count(value: object, argument: str, X: NDArray[Any]) -> int:
    count = read_count(value, argument)
    if count > len(X):
        raise ValueError(f"{argument}={count} is more than X's n_samples={len(X)}. Ask for fewer.")
    return count


def read_start_count(n_init: object) -> int | None:
    return None if is_word(n_init, "auto") else read_count(n_init, "n_init")


def read_seed(random_state: Any) -> int:
    """A number is the seed itself, so that it gives the result of the function's `rng`."""
    if isinstance(random_state, Integral):
        return read_count(random_state, "random_state", least=0)
    return int(check_random_state(random_state).randint(2**31 - 1))
