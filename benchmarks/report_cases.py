"""Random studies of the kinds that people bring, for timing reports and for testing them."""

import numpy as np
from scipy import stats

import replicate as rb


def realistic(rng):
    """A model with data, a prior, a hypothesis, and the options of `update`."""
    kinds = [probability] * 2 + [rate] * 2 + [two_groups] * 4
    kinds += [t_test] * 2 + [mean, estimate, correlation, location_scale]
    model, prior, value, *choice = pick(rng, *kinds)(rng)
    one_sided = rb.Interval(low=value), rb.Interval(high=value)
    cut = not isinstance(prior, tuple | rb.NormalGamma) and prior.support()[0] == value
    return model, prior, value if cut else pick(rng, value, value, *one_sided), dict(choice)


def awkward(rng):
    """The same, under a prior that is cut, uniform, one-sided or a mixture of such."""
    kind = pick(rng, probability, rate, t_test, mean, estimate, correlation, two_groups)
    model, _, value, *_ = kind(rng)
    if kind is two_groups:
        return model, tuple(cut(rng, each, 0.2) for each in (model.first, model.second)), value, {}
    prior = cut(rng, model, value)
    at_an_end = value in prior.support()
    return model, prior, value if at_an_end else pick(rng, value, rb.Interval(low=value)), {}


def cut(rng, model, value):
    low, high = np.clip(model.support, value - 2, value + 2)
    bell, flat = stats.norm(value, (high - low) / 10), stats.uniform(low, high - low)
    one_sided = rb.truncate(bell, value, high), stats.uniform(value, high - value)
    mixed = rb.Mixture([rb.truncate(bell, low, high), flat], [0.8, 0.2])
    return pick(
        rng, flat, rb.truncate(bell, low, high), rb.truncate(flat, lb=value), *one_sided, mixed
    )


def pick(rng, *options):
    return options[rng.integers(len(options))]


def size(rng):
    return int(10 ** rng.uniform(1, 3))


def probability(rng):
    n, flat = size(rng), stats.beta(1, 1)
    informed = stats.beta(*rng.uniform([2, 5], [30, 100]).round())
    prior = pick(
        rng, flat, stats.beta(0.5, 0.5), informed, rb.Mixture([informed, flat], [0.8, 0.2])
    )
    return rb.Bernoulli(n, rng.binomial(n, pick(rng, 0.005, 0.1, 0.2, 0.5))), prior, 0.2


def rate(rng):
    n, informed = size(rng), stats.gamma(rng.integers(2, 30), scale=0.02)
    vague, mixed = stats.gamma(0.001, scale=1000), rb.Mixture([informed, stats.gamma(1)])
    prior = pick(rng, vague, stats.gamma(0.5, scale=2), informed, informed, mixed)
    return rb.Poisson(rng.poisson(n * pick(rng, 0.005, 0.1, 0.3)), n), prior, 0.2


def two_groups(rng):
    kind = pick(rng, probability, rate)
    (first, prior, _), (second, other, _) = kind(rng), kind(rng)
    by = pick(rng, "difference", "ratio", *["odds_ratio"] * (kind is probability))
    return (
        rb.TwoGroups(first, second, by),
        (prior, pick(rng, prior, other)),
        int(by != "difference"),
    )


def t_test(rng):
    cauchy, informed = stats.cauchy(0, 0.707), rb.truncate(stats.t(3, 0.35, 0.102), lb=0)
    prior = pick(rng, cauchy, stats.norm(0.3, 0.15), rb.truncate(cauchy, lb=0), informed)
    return rb.TTest(size(rng), pick(rng, None, size(rng)), rng.normal(1, 2)), prior, 0


def mean(rng):
    mixed = rb.Mixture([stats.norm(0, 0.2), stats.norm(0, 3)], [0.8, 0.2])
    prior = pick(rng, stats.norm(0.5, 0.3), stats.norm(0, 100), stats.t(3), mixed)
    return rb.NormalLocation(size(rng), rng.normal(0, 0.5), sd=2), prior, 0


def estimate(rng):
    value, se = rng.normal(0, 0.5), rng.uniform(0.05, 0.4)
    ratio = rb.Estimate(np.exp(value), se, log=True), stats.lognorm(0.35), 1
    return pick(rng, ratio, (rb.Estimate(value, se, df=size(rng)), stats.norm(0, 0.3), 0))


def correlation(rng):
    prior = pick(rng, stats.uniform(-1, 2), stats.beta(10, 10, -1, 2), stats.uniform(0, 1))
    return rb.Correlation(size(rng), np.tanh(rng.normal(0.1, 0.3))), prior, 0


def location_scale(rng):
    model = rb.NormalLocationScale(size(rng), rng.normal(0, 1.5), rng.lognormal(0, 1))
    prior = pick(rng, rb.NormalGamma(0, 1, 5, 5), rb.NormalGamma(0, 100, 0.001, 0.001))
    name = pick(rng, "mean", "variance")
    return model, prior, int(name == "variance"), ("parameter", name)
