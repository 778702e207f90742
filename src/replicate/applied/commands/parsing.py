"""Priors and hypotheses from text such as "beta(5, 20)". It is matched, and never evaluated."""

import difflib
import math
import re

from scipy import stats

from replicate.core.distributions.external import parameter_names
from replicate.core.distributions.mixture import Mixture
from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.distributions.priors import LINE, truncate
from replicate.core.inference.results import Interval

NUMBER = r"[-+]?(?:(?:\d+(?:\.\d*)??|\.\d+)(?:e[-+]?\d+)?|inf)"
TERM = re.compile(
    rf"\s*(?:({NUMBER})\s*\*)?\s*(?:scipy\.)?(?:stats\.|rb\.)?([a-z][\w-]*)\s*\((.*)\)\s*",
    re.DOTALL,
)
ARGUMENT = re.compile(rf"\s*(?:(\w+)\s*=\s*)?({NUMBER})\s*")
Space = tuple[float, float]
SPELLINGS = {"normal": "norm", "normalgamma": "normal_gamma", "student_t": "t"}


def parse_prior(text: str, space: Space = LINE) -> object:
    """A SciPy distribution by its name and arguments, a weighted sum of them, or a normal-gamma.

    The `space` of the parameter tells whether the text could mean two priors.
    """
    try:
        terms = re.split(r"(?<=\))\s*\+", _tidy(text))
        weights, parts = zip(*(_term(term, space) for term in terms), strict=True)
        if len(parts) == 1 and weights[0] in (None, 1):
            return parts[0]
        if None in weights:
            raise ValueError('give each part a weight, as in "0.8*beta(32, 468) + 0.2*beta(1, 1)"')
        return Mixture(parts, weights)
    except ValueError as error:
        raise ValueError(f"prior {text!r:.80}: {error}") from None


def parse_hypothesis(text: str) -> float | Interval:
    """A value, or a range written as ">0.3", "<0" or "-0.1..0.1"."""
    tidied = re.sub(r"\s", "", _tidy(text))
    if re.fullmatch(NUMBER, tidied):
        return float(tidied)
    if one_sided := re.fullmatch(rf"([<>])=?({NUMBER})", tidied):
        return Interval(**{"low" if one_sided[1] == ">" else "high": float(one_sided[2])})
    if "..." not in tidied and (ends := re.fullmatch(rf"({NUMBER})\.\.({NUMBER})", tidied)):
        return Interval(float(ends[1]), float(ends[2]))
    raise ValueError(
        f"hypothesis={text:.40} is not allowed: give a number, or in quotes a range such as "
        '">0.3", "<0" or "-0.1..0.1"'
    )


def _tidy(text: str) -> str:
    return text.lower().translate(str.maketrans({"−": "-", "≤": "<", "≥": ">"}))


def _term(text: str, space: Space) -> tuple[float | None, object]:
    """The weight, if there is one, and the prior, from text such as "0.8*beta(2, 3)"."""
    if not (term := TERM.fullmatch(text)):
        raise ValueError('give a name and numbers, such as "beta(5, 20)" or "norm(0, 1)"')
    name, weight = term[2].replace("-", "_"), float(term[1]) if term[1] else None
    return weight, _distribution(SPELLINGS.get(name, name), term[3], space)


def _distribution(name: str, text: str, space: Space) -> object:
    """The prior with this name, given the text between its parentheses."""
    if name == "normal_gamma":
        return NormalGamma(**_arguments(name, text, ["mean", "tau2", "shape", "rate"]))
    if name == "truncate":
        whole, _, limits = text.rpartition(")")
        ends = _arguments(name, limits.strip().removeprefix(","), ["lb", "ub"])
        return truncate(_term(f"{whole})", space)[1], **ends)
    families = {key: f for key, f in vars(stats).items() if isinstance(f, stats.rv_continuous)}
    if name not in families:
        close = difflib.get_close_matches(name, [*families, "normal_gamma", "truncate"], 1)
        hint = f"did you mean {close[0]}?" if close else "try norm, beta, t or cauchy"
        raise ValueError(f"{name} is not a continuous distribution in scipy.stats: {hint}")
    family = families[name]
    given = _arguments(name, text, parameter_names(family))
    finite = math.isfinite(given.get("loc", 0)) and math.isfinite(given.get("scale", 1))
    if not finite or math.isnan(family.support(**given)[0]):
        listed = ", ".join(f"{key} = {value:g}" for key, value in given.items())
        raise ValueError(f"{name} does not allow {listed}: check the signs and the order")
    if not re.search(r"(loc|scale)\s*=", text) and (doubt := _other_reading(name, given, space)):
        raise ValueError(doubt)
    return family(**given)


def _other_reading(name: str, given: dict[str, float], space: Space) -> str:
    """A question, if others would mean another prior by these numbers than SciPy does."""
    loc, scale = given.get("loc", 0), given.get("scale")
    if loc and scale is None:
        rate = f" (for a rate, scale={1 / loc:.10g})" if name in ("gamma", "expon") else ""
        return f"is {loc:g} a location or a scale? Write loc={loc:g} or scale={loc:g}{rate}"
    if name == "uniform" and scale and loc == -scale:
        return (
            f"is {scale:g} its upper end or its width? Write uniform(loc={loc:g}, "
            f"scale={2 * scale:g}) for the first, or scale={scale:g} for the second"
        )
    if name == "beta" and "loc" not in given and space == (-1, 1):
        shapes = f"{given['a']:g}, {given['b']:g}"
        return (
            f"does it start at -1 or at 0? Write beta({shapes}, loc=-1, scale=2), or "
            f"beta({shapes}, loc=0)"
        )
    return ""


def _arguments(family: str, text: str, names: list[str]) -> dict[str, float]:
    """The numbers between a prior's parentheses, by the name of the parameter that each sets."""
    usage = f"write {family}({', '.join(names)})"
    given: dict[str, float] = {}
    for position, piece in enumerate(text.split(",") if text.strip() else []):
        if not (argument := ARGUMENT.fullmatch(piece)):
            raise ValueError(f"{piece.strip()!r:.40} is not a plain number: {usage}")
        if position >= len(names):
            raise ValueError(f"there are too many numbers: {usage}, with a point for decimals")
        name = next((n for n in names if n.lower() == argument[1]), argument[1] or names[position])
        if name not in names or name in given:
            raise ValueError(f"{name} is {'given twice' if name in given else 'unknown'}: {usage}")
        given[name] = float(argument[2])
    if missing := [name for name in names if name not in {*given, "loc", "scale", "lb", "ub"}]:
        raise ValueError(f"{missing[0]} is missing: {usage}")
    return given
