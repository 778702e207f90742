"""A design at any size, from a model's class or from the user's function."""

from collections.abc import Callable

from replicate.applied.models.estimate import Estimate
from replicate.applied.models.poisson import Poisson
from replicate.applied.models.two_groups import TwoGroups
from replicate.core.inference.design import Design
from replicate.core.models.normal_location import NormalLocation

_NEEDS_MORE_THAN_A_SIZE = {
    NormalLocation: "the design needs sd: give lambda n: rb.NormalLocation(n, sd=...)",
    Estimate: "the design needs se: give lambda n: rb.Estimate(se=sd / n**0.5)",
    TwoGroups: "give lambda n: rb.TwoGroups(rb.Bernoulli(n), rb.Bernoulli(n))",
}


def of_size(design: object, n: int) -> Design:
    """The design with n observations, or for a rate with an exposure of n."""
    model = None
    if isinstance(design, type):
        if issubclass(design, Design):
            model = _from_class(design, n)
    elif callable(design):
        model = design(n)
    if not isinstance(model, Design):
        raise ValueError(
            f"design={design!r:.60} gives no model for a size: give rb.Bernoulli, rb.Poisson, "
            "rb.TTest, or a function such as lambda n: rb.NormalLocation(n, sd=1)"
        )
    return model


def _from_class(kind: type[Design], n: int) -> Design:
    for known, remedy in _NEEDS_MORE_THAN_A_SIZE.items():
        if issubclass(kind, known):
            raise ValueError(remedy)
    build: Callable[..., Design] = kind
    return build(exposure=n) if issubclass(kind, Poisson) else build(n=n)
