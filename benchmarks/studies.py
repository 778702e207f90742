"""t tests, counts, two groups, widths and sample sizes, beside pingouin or `quad` and `brentq`."""

import numpy as np
import pingouin
import statsmodels.api as sm
from scipy import optimize, stats

import replicate as rb
from benchmarks.numerical import quad
from benchmarks.timing import Race
from replicate.core.display import counted

CAUCHY, KEYS = (
    stats.cauchy(0, 0.707),
    ["ratio", "strength", "worst_case", "plausible_content", "posterior_mean"],
)


def races():
    rng = np.random.default_rng()
    n, t = int(rng.integers(20, 60)), rng.uniform(2, 3)
    model, scales = rb.TTest(n=n, n2=n, t=t), np.geomspace(0.1, 3, 200)

    def theirs(scale=0.707):
        return 1 / pingouin.bayesfactor_ttest(t, n, n, r=scale)

    yield Race(
        "One t test's Bayes factor, beside pingouin", lambda: model.update(CAUCHY).ratio(0), theirs
    )
    many = rng.standard_t(2 * n - 2, 10_000) + rng.normal(0, 2, 10_000)
    yield Race(
        "10,000 t tests, beside a loop over pingouin",
        lambda: rb.TTest(n=n, n2=n, t=many).update(CAUCHY).ratio(0),
        lambda: [1 / pingouin.bayesfactor_ttest(each, n, n, r=0.707) for each in many.tolist()],
        agreement=1e-3,
    )
    yield Race(
        "One t test at 200 widths, beside pingouin",
        lambda: rb.Widening(model, CAUCHY).ratio(0, scales / 0.707),
        lambda: [theirs(scale) for scale in scales],
        agreement=1e-4,  # pingouin's own quadrature is off by 5e-6 at the odd width
    )
    yield Race("t test, full assessment", lambda: ours(model, CAUCHY, 0), lambda: t_test(n, t), 5)

    events, prior = int(rng.integers(30, 34)), stats.lognorm(0.5)
    yield Race(
        "Poisson under a log-normal prior, full assessment",
        lambda: ours(rb.Poisson(events, 20), prior, 1.0),
        lambda: poisson(events, 20, prior),
        5,
    )
    counts = rng.integers(20, 30), rng.integers(40, 55)

    def compared():
        groups = (rb.Bernoulli(300, each).update(stats.beta(2, 8)) for each in counts)
        return ours(rb.compare(*groups), None, 0)[2:]

    yield Race("Two proportions, full assessment", compared, lambda: difference(*counts), 5)

    design = rng.normal(size=(1000, 100))
    fit = sm.OLS(design @ rng.normal(0, 0.1, 100) + rng.normal(size=1000), design).fit()
    columns = ["ratio", "strength", "posterior_mean", "lower", "upper", "tail_probability"]
    yield Race(
        "A regression's table of 100 coefficients",
        lambda: rb.evidence_table(rb.from_fit(fit, CAUCHY))[columns].to_numpy(),
        lambda: [
            coefficient(*each, fit.df_resid) for each in zip(fit.params, fit.bse, strict=True)
        ],
        5,
        agreement=1e-3,
    )

    delta = rng.uniform(0.3, 0.6)
    for groups, design in (1, rb.TTest), (2, lambda n: rb.TTest(n=n, n2=n)):
        yield Race(
            f"t test, sample size for {counted(groups, 'group')}",
            lambda design=design: rb.sample_size(design, CAUCHY, 0, delta).n,
            lambda groups=groups: sample_size(delta, groups),
            5,
        )


def ours(model, prior, value):
    report = rb.assess(model, prior, value)
    ends = *report["credible_region"][0], *report["posterior_interval"]
    return (
        report["tail_probability"],
        report["tipping_point"],
        *map(report.__getitem__, KEYS),
        *ends,
    )


def inferences(ratio, mass, mean, value, low, high):
    """For a ratio with one peak between low and high, and the posterior mass of an interval."""
    peak = optimize.minimize_scalar(
        lambda x: -np.log(ratio(x)), bounds=(low, high), options={"xatol": 1e-8}
    ).x

    def above(level):
        return [optimize.brentq(lambda x: ratio(x) - level, peak, end) for end in (low, high)]

    level, most = ratio(value), ratio(peak)
    cut = optimize.brentq(lambda k: mass(*above(k)) - 0.95, most / 50, most / 2, rtol=1e-8)
    ends = [
        optimize.brentq(lambda x, p=p: mass(low, x) - p, low, high, xtol=1e-9)
        for p in (0.025, 0.975)
    ]
    return level, 1 - mass(*above(level)), most, mass(*above(1)), mean, *above(cut), *ends


def one_parameter(likelihood, widened, value, low, high):
    """`widened` gives the prior at a factor."""
    prior = widened(1)
    m = quad(lambda x: likelihood(x) * prior.pdf(x), low, high)

    def mass(first, last):
        return quad(lambda x: likelihood(x) * prior.pdf(x), first, last) / m

    def log_ratio(factor):
        wider = widened(factor)
        return np.log(likelihood(value) / quad(lambda x: likelihood(x) * wider.pdf(x), low, high))

    start, factor = np.sign(log_ratio(1)), 2  # it is told that the tipping point lies above 1
    while np.sign(log_ratio(factor)) == start:
        factor *= 2
    tipping = optimize.brentq(log_ratio, factor / 2, factor, rtol=1e-8)
    mean = quad(lambda x: x * likelihood(x) * prior.pdf(x), low, high) / m
    return tipping, *inferences(lambda x: likelihood(x) / m, mass, mean, value, low, high)


def t_test(n, t):
    df, root = 2 * n - 2, (n / 2) ** 0.5

    def average(function, x):
        return quad(lambda d: function(d * root) * CAUCHY.pdf(d), (x - 7) / root, (x + 7) / root)

    def density(x):
        return average(lambda shift: stats.nct.pdf(x, df, shift), x)

    def between(shift):
        return np.nan_to_num(np.diff(stats.nct.cdf([other, t], df, shift))[0])

    level = density(t)  # like the library, it is not told that the prior is symmetric
    other = optimize.brentq(lambda x: density(x) - level, -9, 0, xtol=1e-9)
    tail = 1 - quad(lambda d: between(d * root) * CAUCHY.pdf(d), (other - 7) / root, (t + 7) / root)

    def likelihood(delta):
        return stats.nct.pdf(t, df, delta * root)

    ends = (t - 7) / root, (t + 7) / root
    return tail, *one_parameter(likelihood, lambda c: stats.cauchy(0, 0.707 * c), 0, *ends)


def poisson(t, exposure, prior):
    def average(function):
        return quad(lambda rate: function(exposure * rate) * prior.pdf(rate), 0, 9, [1, 2])

    def mass(k):
        return average(lambda mean: stats.poisson.pmf(k, mean))

    level, first = mass(t), 0
    while mass(first) <= level:
        first += 1
    tail = 1 - average(lambda mean: np.diff(stats.poisson.cdf([first - 1, t - 1], mean))[0])

    def likelihood(rate):
        return stats.poisson.pmf(t, exposure * rate)

    return tail, *one_parameter(likelihood, lambda c: stats.lognorm(0.5 * c), 1.0, 0.2, 5)


def difference(first, second):
    prior, x, y = stats.beta(2, 8), *(stats.beta(2 + t, 308 - t) for t in (first, second))

    def ratio(d):
        ends = max(0, -d), min(1, 1 - d)
        after = quad(lambda p: x.pdf(p + d) * y.pdf(p), *ends, [y.mean()])
        return after / quad(lambda p: prior.pdf(p + d) * prior.pdf(p), *ends)

    def mass(low, high):
        return quad(lambda p: y.pdf(p) * (x.cdf(p + high) - x.cdf(p + low)), 0, 1, [y.mean()])

    return inferences(ratio, mass, x.mean() - y.mean(), 0, -0.3, 0.1)


def coefficient(value, se, df):
    """A row of the table. It is told that the prior is symmetric, and finds no tipping point."""
    likelihood, low, high = stats.t(df, value, se), value - 15 * se, value + 15 * se

    def integral(first, last, function=likelihood.pdf):
        return quad(lambda x: function(x) * CAUCHY.pdf(x), first, last)

    m, size = integral(low, high), abs(value)
    ends = [
        optimize.brentq(lambda x, p=p: integral(low, x) / m - p, low, high, xtol=1e-9)
        for p in (0.025, 0.975)
    ]
    near, far = sorted([0, 2 * value])
    strength = (integral(near - 15 * se, near) + integral(far, far + 15 * se)) / m
    mean = integral(low, high, lambda x: x * likelihood.pdf(x)) / m
    noise, reach = stats.t(df, 0, se), size + 15 * se
    inside = integral(-reach, reach, lambda x: noise.cdf(size - x) - noise.cdf(-size - x))
    return likelihood.pdf(0) / m, strength, mean, *ends, 1 - inside


def sample_size(delta, groups):
    """By bisection. It is told that the Bayes factor is symmetric, and one integral."""

    def meets(n):
        df = groups * (n - 1)

        def log_factor(t):
            def integrand(g):
                spread = (1 + n / groups * 0.707**2 * g) ** 0.5
                return stats.t.pdf(t, df, 0, spread) * stats.invgamma.pdf(g, 0.5, scale=0.5)

            return np.log(quad(integrand, 0, np.inf) / stats.t.pdf(t, df))

        t = optimize.brentq(log_factor, 0, 6, xtol=1e-8)
        shift = delta * (n / groups) ** 0.5
        in_favour = np.diff(np.nan_to_num(stats.nct.cdf([-t, t], df, shift)))[0]
        return 2 * stats.t.sf(t, df) <= 0.05 and in_favour <= 0.1

    failing, passing = 2, 1024
    while passing - failing > 1:
        n = (failing + passing) // 2
        failing, passing = (failing, n) if meets(n) else (n, passing)
    return passing
