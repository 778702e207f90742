"""The paper's quantities from their definitions, in mpmath, with nothing from the library.

Every predictive density is an integral over the prior, so no conjugate formula is shared either.
"""

from functools import cache

from mpmath import mp, mpf


def normal(x, mean, variance):
    return mp.exp(-((x - mean) ** 2) / (2 * variance)) / mp.sqrt(2 * mp.pi * variance)


def gamma(x, shape, rate):
    return rate**shape * x ** (shape - 1) * mp.exp(-rate * x) / mp.gamma(shape)


def over_precision(f):
    """The integral of f over (0, ∞), on the log scale, where the trapezoid rule is very exact."""
    return mp.fsum(f(x) * x for x in precisions()) / 8


@cache
def precisions():
    return [mp.exp(mpf(k) / 8) for k in range(-120, 50)]


def normal_location(n, mean, sd):
    def predictive(centre, variance):
        def joint(mu):
            return normal(mean, mu, sd**2 / n) * normal(mu, centre, variance)

        return mp.fsum(joint(mean + mpf(k) / 16) for k in range(-64, 65)) / 16

    base = predictive(mpf("0.5"), 1)
    return {
        "tail": lambda: mp.erfc(abs(mean - mpf("0.5")) / mp.sqrt(2 * (1 + sd**2 / n))),
        "worst-case": lambda: normal(mean, mean, sd**2 / n) / base,
        "maximum": lambda: normal(mean, mean, sd**2 / n) / base,
        "ratio": lambda *q: predictive(*q) / base,
    }


def bernoulli(n, successes):
    def mass(t, a, b):
        return mp.binomial(n, t) * mp.beta(a + t, b + n - t) / mp.beta(a, b)

    base, p = mass(successes, 5, 20), successes / n
    masses = [mass(t, 5, 20) for t in range(int(n) + 1)]
    best = mp.binomial(n, successes) * p**successes * (1 - p) ** (n - successes)
    return {
        "tail": lambda: mp.fsum(m for m in masses if m <= base),
        "worst-case": lambda: best / base,
        "ratio": lambda *q: mass(successes, *q) / base,
    }


def variance_density(variance, n, precision):
    return gamma(variance, (n - 1) / 2, (n - 1) * precision / 2)


def variance_part(n, variance, power=0):
    """`power=1/2` orders the samples by the density of s instead of s²."""

    def predictive(v, shape=5, rate=5):
        return over_precision(lambda p: variance_density(v, n, p) * gamma(p, shape, rate))

    def below(v):
        def chi_square(p):
            return mp.gammainc((n - 1) / 2, 0, (n - 1) * p * v / 2, regularized=True)

        return over_precision(lambda p: chi_square(p) * gamma(p, 5, 5))

    def tail():
        def excess(u):
            return mp.log(predictive(mp.exp(u)) / base) + power * (u - mp.log(variance))

        other = mp.exp(mp.findroot(excess, (-4, -3.9), tol=1e-26))  # climbs to the lower root
        assert other < 0.99 * variance
        return below(other) + 1 - below(variance)

    base = predictive(variance)
    return {
        "tail": tail,
        "worst-case": lambda: variance_density(variance, n, 1 / variance) / base,
        "ratio": lambda *q: predictive(variance, *q) / base,
    }


def mean_part(n, mean, variance):
    def average(f):
        return over_precision(lambda p: f(p) * variance_density(variance, n, p) * gamma(p, 5, 5))

    def predictive(centre, tau2):
        return average(lambda p: normal(mean, centre, (tau2 + 1 / n) / p))

    def beyond(p):
        return mp.erfc(abs(mean) * mp.sqrt(p / (2 * (1 + 1 / n))))

    base = predictive(0, 1)
    return {
        "tail": lambda: average(beyond) / average(lambda p: 1),
        "worst-case": lambda: predictive(mean, 0) / base,
        "ratio": lambda *q: predictive(*q) / base,
    }


PARTS = {
    "normal_location": normal_location,
    "bernoulli": bernoulli,
    "variance": variance_part,
    "mean": mean_part,
}


def value(row, **options):
    """The right value for a row of data/published.csv."""
    with mp.workdps(30):
        data = {name: mpf(x) for name, x in (pair.split("=") for pair in row["data"].split())}
        quantity = PARTS[row["part"]](**data, **options)[row["quantity"]]
        return float(quantity(*map(mpf, row["direction"].split())))
