"""The covariance models of Celeux and Govaert (1995), by mclust's names.

A covariance is a volume times a shape (a diagonal matrix of determinant 1), turned by an
orientation. Each of the three is Equal among the components, Variable, or the Identity.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from fastmva._base.arguments import read_choice

UNIVARIATE = ("E", "V")
MULTIVARIATE = (
    *("EII", "VII", "EEI", "VEI", "EVI", "VVI"),
    *("EEE", "VEE", "EVE", "VVE", "EEV", "VEV", "EVV", "VVV"),
)


@dataclass(frozen=True)
class Model:
    name: str

    @property
    def traits(self) -> str:
        """The letters for volume, shape and orientation."""
        return self.name.ljust(3, "I")

    @property
    def is_spherical(self) -> bool:
        return self.traits[1] == "I"

    @property
    def is_diagonal(self) -> bool:
        return self.traits[2] == "I"

    def count_parameters(self, k: int, d: int) -> int:
        """Those of the means and covariances of k components, in d columns."""
        copies = {"I": 0, "E": 1, "V": k}
        volumes, shapes, orientations = (copies[trait] for trait in self.traits)
        return k * d + volumes + shapes * (d - 1) + orientations * d * (d - 1) // 2

    def rows_needed(self, k: int, d: int) -> int:
        """With fewer rows than this, some component must collapse."""
        beyond_the_mean = 1 if self.is_diagonal else d
        if "V" in self.traits[1:]:
            return k * (1 + beyond_the_mean)
        return k + beyond_the_mean


def read_models(models: str | Iterable[str] | None, d: int) -> list[Model]:
    """The distinct models asked for. With one column, only a model's volume matters."""
    if models is None:
        models = UNIVARIATE if d == 1 else MULTIVARIATE
    asked = [models] if isinstance(models, str) or not isinstance(models, Iterable) else models
    choices = MULTIVARIATE + (UNIVARIATE if d == 1 else ())
    names = [str(read_choice(name, "models", choices)) for name in asked]
    if not names:
        raise ValueError("models is empty. Name at least one, or give None for all.")
    return [Model(name) for name in dict.fromkeys(n[0] if d == 1 else n for n in names)]
