"""From a sampler's output to a belief about each quantity in it."""

import numpy as np

from replicate.applied.draws import reading
from replicate.applied.draws.chains import Chains
from replicate.applied.draws.ratio import FittedRatio
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.external import recognise
from replicate.core.inference.belief import Belief
from replicate.core.numerics.arrays import quiet


@quiet
def from_draws(
    posterior: object, prior: object, var_name: str | None = None
) -> Belief | dict[str, Belief]:
    """The `Belief` about a quantity, from its posterior draws and its marginal prior.

    Parameters
    ----------
    posterior : array or container
        Draws, or chains by draws; or an ArviZ container, a DataFrame or a dict of them by name.
    prior : distribution, array or container
        The prior that the model was fitted with: a SciPy distribution, or independent draws. It
        may be the fit itself, if that has a group of prior draws, or a dict of priors by name.
    var_name : str, optional
        A variable, or one element of it, as in "theta[3]". By default, all that `prior` names.

    Returns
    -------
    Belief or dict of Belief
        One has `r_hat` and `effective_sample_size`, and its evidence has standard errors. A dict
        holds several by name, and any that cannot be trusted raises only when it is asked.

    Examples
    --------
    >>> draws = np.random.default_rng(0).normal(0.4, 0.1, size=(4, 1000))
    >>> belief = rb.from_draws(draws, stats.norm(0, 1))
    >>> round(belief.ratio(0.3)), belief.evidence(0).is_bound
    (6, True)
    """
    draws = reading.variables(posterior, "posterior", var_name)
    given, own = reading.variables(prior, "prior", var_name), reading.prior_group(posterior)
    every = var_name is None and reading.is_container(posterior) and reading.is_container(prior)
    names = list(dict.fromkeys(map(reading.stem, given))) if every else [var_name]
    if every and not any(map(_is_distribution, given.values())):  # leave out any observed sites
        names = [name for name in names if name in {*map(reading.stem, draws)}] or names
    beliefs, divergences = {}, reading.divergences(posterior)
    for variable in names:
        tables, priors = reading.elements(draws, "posterior", variable), _priors(given, variable)
        held = prior is not posterior and reading.stem(variable or "") in own
        checks = reading.elements(own, "prior", variable) if held else {}
        for name, table in tables.items():
            if (marginal := priors.get(name, priors.get(reading.stem(name)))) is None:
                raise ValueError(f"prior has nothing for {name}: give draws, or a distribution")
            check = Chains("the fit's prior", checks[name]) if name in checks else None
            chains = Chains("posterior", table, divergences=divergences)
            beliefs[name] = Belief(None, name, FittedRatio(name, chains, marginal, check))
    if not every and ("[" in (var_name or "") or (var_name or reading.UNNAMED) in beliefs):
        _, belief = beliefs.popitem()
        belief.u_ratio.require_posterior()
        return belief
    return beliefs


def _priors(given: reading.Variables, name: str | None) -> dict[str, Distribution | Chains]:
    """The prior of each element of a variable, or one under the name of the whole variable."""
    stem, found = reading.stem(name or reading.UNNAMED), {}
    for key in given:
        if reading.stem(key) == stem and _is_distribution(given[key]):
            found[key] = recognise(given[key], "prior")
            if found[key].array_shape or np.ndim(found[key].support()[0]):
                raise ValueError("prior has array parameters: give that of one quantity at a time")
    tables = {} if found else reading.elements(given, "prior", name and stem)
    return found | {key: Chains("prior", each, markov=False) for key, each in tables.items()}


def _is_distribution(candidate: object) -> bool:
    """Whether it is meant as a distribution, even if it is another library's."""
    return any(hasattr(type(candidate), name) for name in ("support", "cdf", "log_prob"))
