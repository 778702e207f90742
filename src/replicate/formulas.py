"""The formulas of both papers, in the papers' own order. They need only NumPy and SciPy.

1. Al-Labadi and Evans, *Optimal Robustness Results for Some Bayesian Procedures and the
   Relationship to Prior-Data Conflict*, numbered as in arXiv:1504.06898.
2. *On robustness of the relative belief ratio and the strength of its evidence with respect to the
   geometric contamination prior*.

Where a paper has a misprint, the function computes what is true and its docstring says so. A
distribution is any of SciPy's, continuous or discrete, frozen or new-style.

Under conflict these numbers outgrow floating point, so most are held as logs: `log_rb` is the log
of RB, a quotient is a difference, and `np.logaddexp` is a sum. A derivative can be negative, so it
is a plain number: `exp_difference(log_a, log_b)` is a − b, and `exp_times(log_a, b)` is a · b.

=========  =========================================================================
x, T(x)    the data, and a sufficient statistic
ψ, ψ₀      the parameter of interest, and the value that a hypothesis gives it
π, Π       the prior's density and probability; π(ψ|x) and Π(A|x) are the posterior's
m(x)       the prior predictive density of the data; m(x|ψ) is that given ψ
RB         the relative belief ratio
q, Q, ε    another prior's density and probability, and the weight that it is given
ρ          m_Q(x)/m(x): how many times as probable the data are under Q as under Π
=========  =========================================================================
"""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

Real: TypeAlias = float | NDArray[np.floating]
Function: TypeAlias = Callable[[Any], Any]
Distribution: TypeAlias = Any

_TIE = 1e-13  # two logs that differ by less are equal but for rounding


# ---- Sections 1 and 2: relative belief -----------------------------------------------------------


def log_ratio(log_m_given_psi: Real, log_m: Real) -> Real:
    """(1): RB(ψ) = π(ψ|x)/π(ψ) = m(x|ψ)/m(x). Above 1, the data are evidence in favour of ψ."""
    return log_m_given_psi - log_m


def log_relative_belief(posterior: Distribution, prior: Distribution, psi: Real) -> Real:
    """(1) again, from the two densities of ψ: RB(ψ) = π(ψ|x)/π(ψ)."""
    return _log_density(posterior, psi) - _log_density(prior, psi)


def log_ratio_of_set(log_posterior_probability: Real, log_prior_probability: Real) -> Real:
    """(2): RB(A) = Π(A|x)/Π(A) for a set A. As A shrinks to the value ψ, this tends to (1)."""
    return log_posterior_probability - log_prior_probability


def credible_region(
    log_rb: Function, posterior: Distribution, gamma: float = 0.95
) -> list[tuple[float, float]]:
    """The smallest set {RB(ψ) ≥ c} with a posterior probability of at least γ, as intervals.

    `log_rb` gives log RB at an array of values. On a discrete space each interval is one value.
    Corrected: where a set has exactly γ, the printed cut-off takes in the next level too.
    """
    if not 0.01 <= gamma <= 0.999999:
        raise ValueError(f"gamma={gamma} is not allowed: give a number from 0.01 to 0.999999")
    median = float(_quantiles(posterior, 0.5))
    if _is_discrete(posterior):
        counts, log_masses, tie = _likely_counts(posterior, median)
        heights = log_rb(counts)
        order = np.argsort(-heights)
        last = np.searchsorted(np.exp(log_masses[order]).cumsum(), gamma - tie)
        return [(k, k) for k in counts[heights >= heights[order[last]] - tie].tolist()]

    def region(log_c: float) -> list[tuple[float, float]]:
        return _intervals_where(lambda psi: log_rb(psi) >= log_c - _TIE, posterior, near=median)

    def surplus(log_c: float) -> float:
        return float(np.exp(_log_probability(posterior, region(log_c))) - gamma)

    heights = log_rb(_quantiles(posterior, np.linspace(1e-9, 1 - 1e-9, 1000)))
    heights = heights[np.isfinite(heights)]
    if surplus(heights.max()) >= 0:  # RB is level at its top
        return region(heights.max())
    return region(optimize.brentq(surplus, heights.min(), heights.max()) - 1e-11)


def log_strength(log_rb: Function, psi_0: Real, posterior: Distribution) -> Real:
    """(3): the strength of the evidence about ψ₀ is Π(RB(ψ) ≤ RB(ψ₀) | x).

    `log_rb` gives log RB at an array of values. In place of the posterior, a function of `log_rb`
    and ψ₀ may give that log probability by a method of its own.
    """
    if callable(posterior) and not hasattr(posterior, "support"):
        return np.asarray(posterior(log_rb, psi_0))[()]
    return log_probability_no_higher(posterior, log_rb, than=psi_0)


# ---- Section 3: every contamination of the prior at once -----------------------------------------


def log_mixture(log_weights: Iterable[Real], log_terms: Iterable[Real]) -> Real:
    """(4): the ε-contaminated prior (1 − ε)Π + εQ, or any other weighted sum of distributions."""
    return reduce(np.logaddexp, (w + term for w, term in zip(log_weights, log_terms, strict=True)))


def log_content_bounds(
    log_content: Real, log_r_inside: Real, log_r_outside: Real, epsilon: Real
) -> tuple[Real, Real]:
    """Lemma 1 (ii) and (i): the least and the most that Π(A|x) can become under (4), over all Q.

        lower = Π(A|x) / (1 + ε* r(Aᶜ))        upper = (Π(A|x) + ε* r(A)) / (1 + ε* r(A))

    Here ε* = ε/(1 − ε), r(A) is the largest RB in A, and Π(A|x) is the content of A. Their
    difference is δ(A), which is part (iii). Part (iv) is that δ(Aᶜ) = δ(A).
    """
    log_epsilon_star = special.logit(epsilon)
    inside, outside = log_epsilon_star + log_r_inside, log_epsilon_star + log_r_outside
    lower = log_content - np.logaddexp(0, outside)
    upper = np.logaddexp(log_content, inside) - np.logaddexp(0, inside)
    return lower, upper


def credible_region_range(content: Real, r_most: Real, r_outside: Real, epsilon: Real) -> Real:
    """Proposition 2: δ(C) of a relative belief region C, where `r_most` is the largest RB of all.

    No set that holds the estimate and has no more content has a smaller δ. That is because δ grows
    with the fraction (5), and so with r(Aᶜ), which C makes as small as it can be. On a finite space
    every point must have some prior probability.

    Corrected: the δ(C) printed after the proposition has 1 − r where r(Ψ) − r belongs, and for r
    takes the least RB inside C where it needs r(Cᶜ), the largest outside.
    """
    odds = epsilon / (1 - epsilon)
    fraction_5 = (r_outside - r_most) / (1 + odds * r_outside)
    return odds * (r_most + content * fraction_5) / (1 + odds * r_most)


# ---- Section 4.1: the marginal prior of ψ moves towards Q ----------------------------------------
# A derivative is a Gâteaux derivative: the rate of change with ε, at ε = 0.


def log_contaminated_ratio(log_rb: Real, log_rho: Real, epsilon: Real) -> Real:
    """(6): under the prior (4), the ratio is RB / (1 − ε(1 − ρ)) = RB / ((1 − ε) + ερ)."""
    return log_rb - log_mixture([np.log1p(-epsilon), np.log(epsilon)], [0.0, log_rho])


def ratio_derivative(log_rb: Real, log_rho: Real) -> Real:
    """Proposition 3, (7): the derivative of the ratio is RB · (1 − ρ)."""
    return exp_difference(log_rb, log_rb + log_rho)


def strength_derivative(log_rho: Real, log_q_of_a: Real, log_pi_of_a: Real) -> Real:
    """Proposition 4: the derivative of the strength is ρ{Q(A|x) − Π(A|x)}.

    A is the set on which RB(ψ) ≤ RB(ψ₀). The same holds for any set that does not move with ε.
    """
    return exp_difference(log_rho + log_q_of_a, log_rho + log_pi_of_a)


def density_derivative(log_rho: Real, log_q_given_x: Real, log_pi_given_x: Real) -> Real:
    """Proposition 5: the derivative of the posterior density is ρ{q(ψ₀|x) − π(ψ₀|x)}."""
    return exp_difference(log_rho + log_q_given_x, log_rho + log_pi_given_x)


# ---- Section 4.2: the prior of the nuisance parameters, given ψ, moves towards Q -----------------


def conditional_ratio_derivative(log_rb: Real, log_rb_q: Real, log_rho: Real) -> Real:
    """Proposition 6: the derivative of the ratio is ρ(RB_Q − RB), with RB_Q the ratio under Q."""
    return exp_difference(log_rho + log_rb_q, log_rho + log_rb)


class Boundary(NamedTuple):
    """A value ψⱼ, other than ψ₀, at which RB(ψⱼ) = RB(ψ₀)."""

    psi: float
    log_posterior_density: Real
    slope: float  # of log RB, with respect to ψ


def conditional_strength_derivative(
    fixed_set_derivative: float,
    psi_0: float,
    boundaries: Iterable[Boundary],
    growth: Callable[[float, float], Real],
) -> float:
    """Proposition 7, corrected: the derivative of the strength is

        ρ{Q(A|x) − Π(A|x)}  +  Σⱼ π(ψⱼ|x) {ℓ(ψ₀) − ℓ(ψⱼ)} / |(log RB)′(ψⱼ)|

    The first term is Proposition 4, for A held fixed. The sum is the probability that crosses the
    boundaries ψⱼ of A as they move, for a real ψ whose RB is not level there. A discrete space has
    no such sum, but there the strength jumps if Q breaks a tie with ψ₀. ℓ(ψ) is the derivative in
    ε of log m(x|ψ), and `growth(ψ, log_k)` gives k · ℓ(ψ), since ℓ alone can overflow.

    The paper holds the posterior fixed, and so prints 0 for a discrete space. For a continuous one
    it also takes a bound for an equality, and prints ρ RB_Q(ψ₀) g(RB(ψ₀)), with g the posterior
    density of RB. That is positive even when Q = Π and nothing moves.
    """
    derivative = fixed_set_derivative
    for psi_j, log_density, slope in boundaries:
        log_k = float(log_density - np.log(abs(slope)))
        derivative += float(growth(psi_0, log_k) - growth(psi_j, log_k))
    return derivative


# ---- Section 5: prior-data conflict --------------------------------------------------------------


def log_tail_probability(predictive: Distribution, t: Real) -> Real:
    """(8): M(m(T) ≤ m(t)), where M is the prior predictive distribution of T, and t = T(x).

    It is the prior's chance of data at least as surprising as these. A small one is a conflict.
    """
    if hasattr(predictive, "log_probability_no_denser"):  # one of `replicate`'s, for any size
        return np.asarray(predictive.log_probability_no_denser(t))[()]
    return log_probability_no_higher(predictive, lambda x: _log_density(predictive, x), than=t)


def log_worst_case(sampling_at_mle: Distribution, predictive: Distribution, t: Real) -> Real:
    """(9): the largest ρ of any Q is f(t|θ̂)/m(t), which is RB at the estimate θ̂."""
    return log_ratio(_log_density_of_data(sampling_at_mle, t), _log_density_of_data(predictive, t))


# Example 1: x̄ is N(μ, se²), where the paper has se² = 1/n, and the prior is μ ~ N(μ₀, σ₀²).


def normal_posterior(mu_0: Real, sigma_0: Real, x_bar: Real, se: Real) -> tuple[Real, Real]:
    """Example 1: the mean and the standard deviation of μ given x̄, which is normal."""
    total = sigma_0**2 + se**2
    return (mu_0 * se**2 + x_bar * sigma_0**2) / total, sigma_0 * se / total**0.5


def normal_predictive(mu_0: Real, sigma_0: Real, se: Real) -> tuple[Real, Real]:
    """Example 1: the mean and the standard deviation of the predictive, x̄ ~ N(μ₀, σ₀² + se²)."""
    return mu_0, np.hypot(sigma_0, se)


def log_marginal_ratio(predictive_q: Distribution, predictive: Distribution, t: Real) -> Real:
    """(10): ρ = m_Q(t)/m(t), the quotient of two predictive densities. Tables 1 to 9 list it.

    The paper writes it out for two of `normal_predictive`, with variances vᵢ = σᵢ² + se²:

        ρ = √(v₀/v₁) · exp{−½ [(x̄ − μ₁)²/v₁ − (x̄ − μ₀)²/v₀]}

    In Example 3 they are two F densities, of `variance_predictive`, or two t, of `mean_predictive`.
    """
    return _log_density_of_data(predictive_q, t) - _log_density_of_data(predictive, t)


# Example 2: t is binomial(n, θ), and the prior is θ ~ beta(α₀, β₀).


def beta_posterior(alpha_0: Real, beta_0: Real, t: Real, failures: Real) -> tuple[Real, Real]:
    """Example 2: given t successes, θ is beta(α₀ + t, β₀ + n − t)."""
    return alpha_0 + t, beta_0 + failures


def log_beta_predictive(alpha_0: Real, beta_0: Real, n: Real, t: Real) -> Real:
    """Example 2: m(t) = C(n, t) · B(α₀ + t, β₀ + n − t) / B(α₀, β₀), the beta-binomial."""
    log_choose = special.gammaln(n + 1) - special.gammaln(t + 1) - special.gammaln(n - t + 1)
    alpha_x, beta_x = beta_posterior(alpha_0, beta_0, t, n - t)
    log_quotient = special.betaln(alpha_x, beta_x) - special.betaln(alpha_0, beta_0)
    return np.asarray(log_choose + log_quotient)


# A prior in two parts, π₁(θ₁) π₂(θ₂|θ₁). V is a statistic whose distribution depends on θ₁ alone.


# (11) checks π₁, and is read first. It is (8) for V: M(m(V) ≤ m(v)).
log_marginal_tail_probability = log_tail_probability

# (12) checks π₂. It is (8) for T given V = v: M(m(T|v) ≤ m(t|v) | v).
log_conditional_tail_probability = log_tail_probability


def log_factored_marginal_ratio(log_rho_given_v: Real, log_rho_of_v: Real) -> Real:
    """(13): ρ = m_Q(t|v)/m(t|v) · m_Q(v)/m(v), so conflict with either part can make it large."""
    return log_rho_given_v + log_rho_of_v


def whole_ratio_derivative(log_rb: Real, log_rb_q: Real, log_rho: Real, log_w: Real) -> Real:
    """Proposition 8, corrected: when the whole prior moves, the derivative of the ratio is

        RB · (1 − ρ) + w(ρ RB_Q − RB),    where w = q(ψ)/π(ψ).

    The paper prints Proposition 6 again, which this equals only if w = 1 or m_Q(x|ψ) = m(x|ψ).
    """
    added = np.logaddexp(log_rb, log_w + log_rho + log_rb_q)
    return exp_difference(added, log_rb + np.logaddexp(log_rho, log_w))


# Example 3: a normal sample with mean x̄ and variance s². V is s², θ₁ is σ², and θ₂ is μ.


class NormalGamma(NamedTuple):
    """The distribution μ | σ² ~ N(mu, tau2 · σ²) and 1/σ² ~ gamma(alpha, rate beta)."""

    mu: Real
    tau2: Real
    alpha: Real
    beta: Real


def log_conditional_worst_case(prior: NormalGamma, n: Real, x_bar: Real, s2: Real) -> Real:
    """(14): when only π₂ moves, ρ is at most ∫ RB(θ₁, θ̂₂) Π₁(dθ₁), with θ̂₂ the best θ₂ given θ₁.

    In Example 3 that is (nτ₀² + 1)^½ · {β(x̄, s²) / (β₀ + (n − 1)s²/2)}^(α₀ + n/2).
    """
    from_spread, from_mean = _terms_of_beta(prior, n, x_bar, s2)
    log_quotient = np.log1p(from_mean / from_spread)
    return np.log(n * prior.tau2 + 1) / 2 + (prior.alpha + n / 2) * log_quotient


def log_joint_ratio(prior: NormalGamma, n: Real, x_bar: Real, s2: Real, sigma2: Real) -> Real:
    """Example 3: RB((x̄, σ²)|x), the ratio of the whole parameter when μ is at its best value.

    It is what (14) averages over the prior of σ². At σ² = (n − 1)s²/n it is the worst case (9).
    """
    alpha_x, beta_x = prior.alpha + n / 2, sum(_terms_of_beta(prior, n, x_bar, s2))
    before = prior.alpha * np.log(prior.beta) - special.gammaln(prior.alpha)
    after = alpha_x * np.log(beta_x) - special.gammaln(alpha_x)
    log_likelihood = -n / 2 * np.log(sigma2) - (n - 1) * s2 / (2 * sigma2)
    return np.asarray(np.log(n * prior.tau2 + 1) / 2 + after - before + log_likelihood)[()]


def normal_gamma_posterior(prior: NormalGamma, n: Real, x_bar: Real, s2: Real) -> NormalGamma:
    """Example 3: μ | σ² ~ N(μₓ, σ²/(n + 1/τ₀²)) and 1/σ² ~ gamma(α₀ + n/2, β(x̄, s²))."""
    precision = n + 1 / prior.tau2
    mu_x = (n * x_bar + prior.mu / prior.tau2) / precision
    from_spread, from_mean = _terms_of_beta(prior, n, x_bar, s2)
    return NormalGamma(mu_x, 1 / precision, prior.alpha + n / 2, from_spread + from_mean)


def _terms_of_beta(prior: NormalGamma, n: Real, x_bar: Real, s2: Real) -> tuple[Real, Real]:
    """The two terms of β(x̄, s²) = {β₀ + (n − 1)s²/2} + n(x̄ − μ₀)²/{2(nτ₀² + 1)}."""
    return prior.beta + (n - 1) * s2 / 2, n * (x_bar - prior.mu) ** 2 / (2 * (n * prior.tau2 + 1))


def mean_marginal(normal_gamma: NormalGamma) -> tuple[Real, Real, Real]:
    """Example 3: on its own, μ is mu + √(tau2 · β/α) t(2α), before the data or after.

    The degrees of freedom, the centre and the scale. On its own, σ² is inverse gamma(α, scale β).
    """
    mu, tau2, alpha, beta = normal_gamma
    return 2 * alpha, mu, (tau2 * beta / alpha) ** 0.5


def variance_predictive(prior: NormalGamma, n: Real) -> tuple[Real, Real, Real]:
    """Example 3, for (11): s² ~ (β₀/α₀) F(n − 1, 2α₀). The two degrees of freedom and the scale."""
    return n - 1, 2 * prior.alpha, prior.beta / prior.alpha


def mean_predictive(prior: NormalGamma, n: Real, s2: Real) -> tuple[Real, Real, Real]:
    """Example 3, for (12): x̄ | s² ~ μ₀ + σ̃ t(n + 2α₀ − 1). The degrees of freedom, μ₀ and σ̃.

    Corrected: σ̃² = (τ₀² + 1/n)(2β₀ + (n − 1)s²)/(n + 2α₀ − 1). The paper's has a stray "+ 1".
    """
    df = n + 2 * prior.alpha - 1
    return df, prior.mu, np.sqrt((prior.tau2 + 1 / n) * (2 * prior.beta + (n - 1) * s2) / df)


# ---- Appendix ------------------------------------------------------------------------------------


def log_posterior(log_prior: Real, log_m_given_psi: Real, log_m: Real) -> Real:
    """(15), Bayes' rule: the posterior under Q is q(ψ) m(x|ψ)/m_Q(x), and likewise under Π."""
    return log_prior + log_ratio(log_m_given_psi, log_m)


# ---- The second paper: geometric contamination. Throughout, L is log(q/π) ------------------------


def log_geometric_prior(first: Real, second: Real, epsilon: float) -> Real:
    """The contaminated prior c(ε) π^(1 − ε) q^ε has the log density (1 − ε) log π + ε log q.

    That leaves out the constant log c(ε). Within an exponential family, the natural parameters are
    this same weighted mean of π's and q's.
    """
    return (1 - epsilon) * first + epsilon * second


def geometric_ratio_derivative(log_rb: Real, prior_mean_l: Real, posterior_mean_l: Real) -> Real:
    """Proposition 1, corrected: the derivative of the ratio is RB · {E(L) − E(L|x)}.

    The last line of Appendix A has RB · E(L|x): it loses a sign, and c′(0) = −E(L).
    """
    return exp_times(log_rb, prior_mean_l - posterior_mean_l)


def geometric_strength_derivative(log_s: Real, mean_l_in_a: Real, posterior_mean_l: Real) -> Real:
    """Proposition 2: the derivative of the strength S = Π(A|x) is ∫_A L dΠ(·|x) − S · E(L|x).

    The integral is S times the posterior mean of L within A.
    """
    return exp_times(log_s, mean_l_in_a - posterior_mean_l)


# ---- Ours: what follows from the first paper, though it does not say so --------------------------


def log_breakdown(log_rb: Real, log_r_least: Real, log_r_most: Real) -> Real:
    """Ours: by (6), the least ε at which some Q brings RB to 1 is (RB − 1)/(R − 1).

    R is the largest ratio of any value if the evidence is in favour, and the least if against.
    """
    log_r = np.where(log_rb > 0, log_r_most, log_r_least)
    return log_distance(log_rb, 0.0) - log_distance(log_r, 0.0)


def log_conditional_breakdown(log_rb: Real, log_worst_case_14: Real, log_joint_rb: Real) -> Real:
    """Ours: the same least ε, when Q moves only the prior of the other parameters given ψ.

    With ε* = ε/(1 − ε), the ratio at ψ₀ can then fall to RB/(1 + ε* · (14)), if Q does its worst at
    ψ₀ and its best elsewhere. It can rise to RB + ε* J, where J is the largest ratio of the whole
    parameter at ψ₀, if Q does the reverse. Both assume that the likelihood can be made to vanish.
    """
    log_odds = log_distance(log_rb, 0.0) - np.where(log_rb > 0, log_worst_case_14, log_joint_rb)
    return -np.logaddexp(0, -log_odds)


def log_bound_on_chance_of_gain(log_k: Real) -> Real:
    """Ours: if Q is chosen before the data, and they come from Π, then P(ρ ≥ k) is at most 1/k.

    The mean of ρ is ∫ (m_Q/m) m, which is at most 1, and the rest is Markov's inequality.
    """
    return np.minimum(-log_k, 0.0)


def log_worst_case_bounds(log_f_at_mle: Real, log_tail: Real, n: Real) -> tuple[Real, Real]:
    """Ours: for a count from 0 to n, f(t|θ̂)/p ≤ (9) ≤ (n + 1) f(t|θ̂)/p, where p is the tail (8).

    That is because p sums m(t) itself and at most n other masses, none of which is larger.
    """
    return log_f_at_mle - log_tail, log_f_at_mle - log_tail + np.log(n + 1)


def log_normal_worst_case(sigma_0: Real, se: Real, z: Real) -> Real:
    """Ours: in Example 1, (9) is √(1 + σ₀²/se²) · exp(z²/2), where the tail (8) is 2Φ(−|z|)."""
    return np.log1p((sigma_0 / se) ** 2) / 2 + z**2 / 2


# ---- The probability of a level set, which is what (3), (8), (11) and (12) all are ---------------


def log_probability_no_higher(distribution: Distribution, log_f: Function, than: Real) -> Real:
    """The log probability that f(X) ≤ f(than), when X has this distribution.

    For a count, add up the masses at which that holds. Otherwise find the intervals on which it
    does, and add up their probabilities.
    """
    if np.ndim(than):
        return np.array(
            [log_probability_no_higher(distribution, log_f, x) for x in np.asarray(than)]
        )
    if np.ndim(level := log_f(than)) or np.isnan(level):
        raise ValueError(
            f"the function is {level} at {than}: give a number at which it is defined, and "
            "distributions whose parameters are valid and are not arrays"
        )
    if _is_discrete(distribution):
        counts, log_masses, tie = _likely_counts(distribution, float(than))
        return min(float(special.logsumexp(log_masses[log_f(counts) <= level + tie])), 0.0)
    intervals = _intervals_where(
        lambda x: ~(log_f(x) > level + _TIE), distribution, near=float(than)
    )
    return _log_probability(distribution, intervals)


@np.errstate(all="ignore")
def _intervals_where(
    holds: Function, distribution: Distribution, near: float
) -> list[tuple[float, float]]:
    """The intervals of the support on which a condition holds.

    It is tried at a thousand quantiles, and at every power of 2 from `near` and from each end.
    Where it changes between two neighbours, bisection finds the place.
    """
    (low, high), steps = distribution.support(), 2.0 ** np.arange(-1000, 500)
    bulk = _quantiles(distribution, np.linspace(0, 1, 1001))
    grid = np.unique(np.r_[bulk, near, near - steps, near + steps, low + steps, high - steps])
    grid = grid[(low + 1e-290 < grid) & (grid < high - 1e-290)]
    # Much further out than this, a log density is too large to have any decimals left.
    grid = grid[
        _log_density(distribution, grid) > 2 * min(_log_density(distribution, near), 0) - 1e10
    ]
    held = holds(grid)
    changes = np.flatnonzero(np.diff(held))
    left, right = grid[changes], grid[changes + 1]
    for _ in range(64):
        middle = (left + right) / 2
        like_left = holds(middle) == held[changes]
        left, right = np.where(like_left, middle, left), np.where(like_left, right, middle)
    edges = np.r_[low, np.where(held[changes], left, right), high].tolist()
    return list(pairwise(edges))[0 if held[0] else 1 :: 2]


@np.errstate(all="ignore")
def _log_probability(distribution: Distribution, intervals: list[tuple[float, float]]) -> float:
    """The log probability of some intervals. Each is a difference of its two smaller tails."""
    ends = np.reshape(intervals, (-1, 2)).T
    log_sf = distribution.logsf if hasattr(distribution, "logsf") else distribution.logccdf
    below, above = distribution.logcdf(ends), log_sf(ends)
    logs = np.where(below[1] < above[0], log_distance(*below), log_distance(*above))
    total = float(np.logaddexp.reduce(logs))
    inner = np.isin(ends, distribution.support(), invert=True)
    if not total > -700 and not np.all(np.minimum(below, above)[inner] > -np.inf):
        raise ArithmeticError(
            "the probability is below 1e-300, where SciPy's tail underflows: for its log, use a "
            "model of `replicate`, with its check_prior or evidence"
        )
    return min(total, 0.0)


def _likely_counts(distribution: Distribution, t: float) -> tuple[Any, Any, float]:
    """The counts that can matter beside t, their log masses, and the rounding error in those."""
    if (log_mass := _log_density(distribution, t)) == -np.inf:
        raise ValueError(f"the distribution gives no probability to {t:g}: give a possible count")
    for reach in 4 ** np.arange(3, 11):
        counts = t + np.arange(-reach, reach + 1)
        logs = np.asarray(_log_density(distribution, counts))
        log_rest = max(logs[0], logs[-1]) + np.log(reach)  # roughly, even if the tail is heavy
        if abs(special.logsumexp(logs)) < 1e-7 and log_rest < log_mass - 21:
            possible = logs > -np.inf
            return counts[possible], logs[possible], max(1e-10, 1e-14 * int(possible.sum()))
    raise ArithmeticError(
        f"SciPy's masses within a million whole steps of {t:g} do not add up to 1, or do not die "
        "out: use a model of `replicate`, whose check_prior and evidence need no such sum"
    )


# SciPy's two styles of distribution name these differently.


def _is_discrete(distribution: Distribution) -> bool:
    if hasattr(distribution, "discrete"):  # one of `replicate`'s
        return bool(distribution.discrete)
    return any("discrete" in kind.__name__.lower() for kind in type(distribution).__mro__)


def _log_density(distribution: Distribution, x: Real) -> Real:
    logs: Real = distribution.logpmf(x) if _is_discrete(distribution) else distribution.logpdf(x)
    return logs


def _log_density_of_data(distribution: Distribution, t: Real) -> Real:
    logs = _log_density(distribution, t)
    if not hasattr(distribution, "discrete") and np.isnan(logs).any():  # ours check themselves
        raise ValueError(
            f"SciPy gives nan for a density at {t}: check the distribution's parameters"
        )
    return logs


def _quantiles(distribution: Distribution, shares: Real) -> Any:
    return distribution.ppf(shares) if hasattr(distribution, "ppf") else distribution.icdf(shares)


# ---- Arithmetic on logs --------------------------------------------------------------------------


@np.errstate(all="ignore")
def log_distance(log_a: Real, log_b: Real) -> Real:
    """log |a − b|."""
    larger, smaller = np.maximum(log_a, log_b), np.minimum(log_a, log_b)
    return np.where(larger == smaller, -np.inf, larger + np.log(-np.expm1(smaller - larger)))


def exp_difference(log_a: Real, log_b: Real) -> Real:
    """a − b, even if a and b are each too large for floating point."""
    return exp_times(log_distance(log_a, log_b), np.where(log_a >= log_b, 1.0, -1.0))


@np.errstate(all="ignore")
def exp_times(log_a: Real, b: Real) -> Real:
    """a · b, even if a is too large for floating point. It is 0 if a is, whatever b is."""
    return np.where(log_a == -np.inf, 0.0, np.sign(b) * np.exp(log_a + np.log(np.abs(b))))[()]
