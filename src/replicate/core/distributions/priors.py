"""A user's prior, held to the parameter space on the way in, and named on the way out."""

import textwrap

import numpy as np
from scipy import stats

from replicate.core import arguments
from replicate.core.display import number
from replicate.core.distributions.base import Distribution, InSciPy
from replicate.core.distributions.external import FromSciPy, before_cutting, recognise, scipy_member
from replicate.core.distributions.families import Beta, Gamma, Named
from replicate.core.distributions.finite import Finite
from replicate.core.distributions.mixture import Mixture
from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.distributions.numerical import Numerical, Stretched
from replicate.core.distributions.tabulated import Tabulated, on
from replicate.core.distributions.truncated import Truncated
from replicate.core.numerics.arrays import Real, quiet
from replicate.core.numerics.coordinates import Coordinate, Labels, Logit, Shift, coordinate_for

LINE = (-np.inf, np.inf)


def read(given: object, space: tuple[float, float], name: str = "prior") -> Distribution:
    """A continuous prior within the parameter space, on a coordinate for that whole space."""
    prior = recognise(exported(given) if isinstance(given, Stretched) else given, name)
    if isinstance(prior, FromSciPy) and isinstance(prior.source, stats.Mixture):
        prior = Mixture(prior.source.components, prior.source.weights)
    if isinstance(prior, FromSciPy) and (uncut := before_cutting(prior.source)):
        prior = truncate(*uncut)
    if isinstance(prior, Mixture):
        return prior.with_components([read(part, space, name) for part in prior.components])
    ends = prior.coordinate.low, prior.coordinate.high
    if isinstance(prior, (Named, Numerical)) and ends == space:
        return prior
    if reason := _objection(prior, *space):
        raise ValueError(f"{name}={label(prior)} {reason}")
    return _as_conjugate(prior, space) or Tabulated(
        prior.source if isinstance(prior, Tabulated) else prior, coordinate_for(*space)
    )


@quiet
def truncate(prior: object, lb: float = -np.inf, ub: float = np.inf) -> Distribution:
    """A prior cut to a range, such as a one-sided or an informed prior for an effect size.

    It is `stats.truncate`, but takes frozen priors too. `Widening` widens the prior and then cuts
    it, so that its centre stays where it was.

    Parameters
    ----------
    prior : distribution
        Any continuous one but a mixture, whose parts you can cut.
    lb, ub : float
        The least and the greatest value to keep.

    Examples
    --------
    >>> informed = rb.truncate(stats.t(3, 0.35, 0.102), lb=0)
    >>> round(rb.TTest(n=53, n2=57, t=-0.9).update(informed).ratio(0), 2)
    11.55
    """
    whole = recognise(prior, "prior")
    lb, ub = (arguments.single("a limit", arguments.numbers("a limit", end)) for end in (lb, ub))
    if isinstance(whole, Mixture):
        raise ValueError("a mixture cannot be cut as a whole: truncate each of its parts")
    if reason := _objection(whole, *LINE):
        raise ValueError(f"prior={label(whole)} {reason}")
    cut = Truncated(on(Shift(), whole) if isinstance(whole, FromSciPy) else whole, lb, ub)
    if not (lb < ub and cut.log_share > -np.inf):
        raise ValueError(f"prior={label(whole)} has no weight from {lb:g} to {ub:g}: move lb or ub")
    return cut if np.isfinite([lb, ub]).any() else whole


def read_for(coordinate: Coordinate, prior: object, name: str = "prior") -> Distribution:
    """As `read`, for a coordinate's space. On a finite one, a prior may be an array of masses."""
    if not isinstance(coordinate, Labels):
        return read(prior, (coordinate.low, coordinate.high), name)
    if not isinstance(prior, (list, tuple)) and not hasattr(prior, "__array__"):
        prior = recognise(prior, name).pmf(coordinate.values)
    return Finite(np.log(arguments.probabilities(name, prior, coordinate.values.shape)), coordinate)


def read_normal_gamma(prior: object, name: str = "prior") -> NormalGamma:
    if isinstance(prior, NormalGamma):
        return prior
    raise ValueError(
        f"{name}={label(prior)} is the wrong kind of prior for the location-scale "
        "model: give NormalGamma(mean, tau2, shape, rate)"
    )


def exported(prior: object) -> object:
    """The reverse of `read`: frozen SciPy distributions in place of ours, where there are any."""
    if isinstance(prior, tuple):
        return tuple(map(exported, prior))
    family, given = _in_scipy(prior) or (None, {})
    return family(**given) if family else prior


@quiet
def least_shape(prior: object) -> float:
    """The smallest shape of any beta or gamma in a prior, or infinity. Below 1 there is a pole.

    Another prior on a bounded space has the shapes of the beta that falls off as it does.
    """
    match prior:
        case tuple():
            return min(map(least_shape, prior))
        case Mixture():
            return least_shape(tuple(prior.components))
        case Beta():
            return float(min(prior.a, prior.b))
        case Gamma():
            return float(prior.shape)
        case Distribution(coordinate=Logit()):
            falls = prior.u_logpdf(np.array([-12.0, 12.0])) - prior.u_logpdf(
                np.array([-13.0, 13.0])
            )
            return float(np.nan_to_num(falls, nan=np.inf, posinf=np.inf).min())
    return np.inf


def label(prior: object, digits: int = 4, with_loc: bool = False) -> str:
    """A prior as one would type it, such as "beta(5, 20)".

    A location keeps all its digits. One of 0 after a shape is left out, unless `with_loc`.
    """
    if isinstance(prior, Mixture):
        parts = zip(prior.weights, prior.components, strict=True)
        return " + ".join(
            f"{weight:.12g}*{label(part, digits, with_loc)}" for weight, part in parts
        )
    if cut := _as_truncated(prior):
        return f"truncate({label(cut.whole, digits, with_loc)}{_limits(cut)})"
    if isinstance(prior, NormalGamma):
        return f"normal_gamma({', '.join(_as_text(vars(prior), digits).values())})"
    if not (member := _in_scipy(prior)):
        return textwrap.shorten(repr(prior), 70)
    family, text = member[0], _as_text(member[1], digits)
    if not family.shapes and (family is not stats.uniform or text["loc"] == "0"):
        return f"{family.name}({', '.join(text.values())})"
    defaults = {"loc": "" if with_loc else "0", "scale": "1" if family.shapes else ""}
    listed = [
        f"{name}={each}" if name in defaults else each
        for name, each in text.items()
        if each != defaults.get(name)
    ]
    return f"{family.name}({', '.join(listed)})"


def as_code(prior: object, digits: int = 4) -> str:
    """A prior that has a name, as one would type it in Python."""
    if isinstance(prior, Mixture):
        parts = ", ".join(as_code(part, digits) for part in prior.components)
        return f"rb.Mixture([{parts}], [{', '.join(f'{w:.12g}' for w in prior.weights)}])"
    if isinstance(prior, tuple):
        return f"({', '.join(as_code(each, digits) for each in prior)})"
    if isinstance(prior, NormalGamma):
        return f"rb.NormalGamma({', '.join(_as_text(vars(prior), digits).values())})"
    if cut := _as_truncated(prior):
        return f"rb.truncate({as_code(cut.whole, digits)}{_limits(cut)})"
    return f"stats.{label(prior, digits)}"


def rounded(prior: object, digits: int, unit: float = 1.0) -> object:
    """The prior that its `label` stands for. One that has no name is refused.

    With a `unit`, it is the prior of the parameter multiplied by that.
    """
    if isinstance(prior, tuple):
        return tuple(rounded(each, digits) for each in prior)
    if isinstance(prior, Mixture):
        return Mixture([rounded(part, digits, unit) for part in prior.components], prior.weights)
    if cut := _as_truncated(prior):
        return truncate(rounded(cut.whole, digits, unit), cut.lb * unit, cut.ub * unit)
    member = (NormalGamma, vars(prior)) if isinstance(prior, NormalGamma) else _in_scipy(prior)
    if not member:
        raise ValueError(f"prior={label(prior)} has no name")
    family, given = member
    if unit != 1:
        loc = float(number(given.get("loc", 0) * unit, digits))
        given = given | {"loc": loc, "scale": given.get("scale", 1) * unit}
    return family(**{name: float(text) for name, text in _as_text(given, digits).items()})


def _as_truncated(prior: object) -> Truncated | None:
    source = prior.source if isinstance(prior, Tabulated) else prior
    return source if isinstance(source, Truncated) else None


def _limits(cut: Truncated) -> str:
    ends = {"lb": cut.lb, "ub": cut.ub}
    return "".join(f", {name}={end:.15g}" for name, end in ends.items() if np.isfinite(end))


def _as_text(parameters: dict[str, Real], digits: int) -> dict[str, str]:
    locations = "loc", "mean"
    return {name: number(x, 15 if name in locations else digits) for name, x in parameters.items()}


def _in_scipy(prior: object) -> InSciPy | None:
    return prior.in_scipy() if isinstance(prior, Distribution) else scipy_member(prior)


def _as_conjugate(prior: Distribution, space: tuple[float, float]) -> Distribution | None:
    """A uniform or exponential prior as a beta or a gamma, if it fills the whole space."""
    family, given = prior.in_scipy() or (None, {})
    if family is stats.uniform and prior.support() == space:
        return Beta(1.0, 1.0, coordinate_for(*space))
    if family is stats.expon and prior.support() == space:
        return recognise(stats.gamma(1, **given), "prior")
    return None


def _objection(prior: Distribution, least: float, most: float) -> str:
    """The reason why this cannot be the prior of a parameter from least to most, if any."""
    if prior.discrete:
        return "is the wrong kind of prior: give a continuous one, such as stats.norm(0, 1)"
    low, high = prior.support()
    if np.ndim(low) or prior.array_shape:
        return "has array parameters, as only a conjugate prior may: give one at a time"
    if not low < high:
        return "has invalid parameters: check their signs and their order"
    if (prior.in_scipy() or [None])[0] is stats.vonmises and low == -np.inf:
        return "is periodic, and so improper on the line: give vonmises_line"
    rounding = 1e-14 * min(high - low, 1.0)
    if low < least - rounding - 1e-15 * abs(least) or high > most + rounding + 1e-15 * abs(most):
        return (
            f"is the wrong kind of prior: it ranges from {low:g} to {high:g}, so give one that "
            f"stays within {least:g} to {most:g}{_if_meant_for_a_log(prior, least, most)}"
        )
    return ""


def _if_meant_for_a_log(prior: Distribution, least: float, most: float) -> str:
    family, given = prior.in_scipy() or (None, {})
    if family is not stats.norm or (least, most) != (0, np.inf) or abs(float(given["loc"])) > 20:
        return ""
    same = stats.lognorm(given["scale"], scale=np.exp(given["loc"]))
    return f". If it is the prior of the log, that is {label(same)}"
