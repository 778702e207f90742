"""The three conjugate models in 50-digit arithmetic, from the textbook formulas."""

from functools import cache
from itertools import pairwise

import mpmath as mp
from mpmath import mpf

DIGITS = 50
INF = mp.inf


def bisect(function, inside, outside):
    """Where a function that is positive at `inside` stops being so, on the way to `outside`."""
    if abs(outside) == INF:
        step = mp.sign(outside) * mpf(10) ** -20 * (1 + abs(inside))
        while function(inside + step) > 0:
            if abs(step := step * 16) > 1e200:
                return outside
        outside = inside + step
    for _ in range(130):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if function(middle) > 0 else (inside, middle)
    return inside


def falling_integral(log_f, start, side, stop=INF):
    """The integral of exp(log_f) over the stretch beside `start`, along which it falls."""
    top = log_f(start)
    step = abs(bisect(lambda x: log_f(x) - top + 0.25, start, side * INF) - start)
    points = [mpf(0), min(step, 1, stop) / 2]
    while points[-1] < stop and log_f(start + side * points[-1]) > top - 50:
        points.append(min(points[-1] * 2, stop))

    def integrand(x):
        return mp.exp(log_f(start + side * x) - top)

    return mp.exp(top) * sum(gauss(integrand, a, b) for a, b in pairwise(points))


@cache
def nodes():
    return mp.calculus.quadrature.GaussLegendre(mp.mp).calc_nodes(4, 150)


def gauss(function, low, high):
    half = (high - low) / 2
    return half * sum(weight * function(low + half * (1 + x)) for x, weight in nodes())


class Unimodal:
    def __init__(self, log_pdf, mode):
        self.log_pdf, self.mode = log_pdf, mode

    def tail(self, u, side):
        if abs(u) == INF:
            return mpf(side * u < 0)
        if side * (u - self.mode) < 0:
            return 1 - self.tail(u, -side)
        return falling_integral(self.log_pdf, u, side)

    def mass(self, low, high):
        if high <= self.mode:
            return self.tail(high, -1) - self.tail(low, -1)
        return self.tail(low, 1) - self.tail(high, 1)


class Normal(Unimodal):
    def __init__(self, mean, variance):
        self.mode, self.variance = mean, variance

    def log_pdf(self, u):
        return -((u - self.mode) ** 2) / (2 * self.variance) - mp.log(2 * mp.pi * self.variance) / 2

    def tail(self, u, side):
        return mp.erfc(side * (u - self.mode) / mp.sqrt(2 * self.variance)) / 2


class Student(Unimodal):
    def __init__(self, df, centre, variance):
        self.df, self.mode, self.breadth = df, centre, df * variance

    def log_pdf(self, u):
        constant = -log_beta(self.df / 2, 0.5) - mp.log(self.breadth) / 2
        return constant - (self.df + 1) / 2 * mp.log1p((u - self.mode) ** 2 / self.breadth)

    def tail(self, u, side):
        outer = (
            logit_beta(0.5, self.df / 2).tail(mp.log((u - self.mode) ** 2 / self.breadth), 1) / 2
        )
        return outer if side * (u - self.mode) > 0 else 1 - outer


def log_beta(a, b):
    return mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)


def log_trials(a, b, u):
    """a log θ + b log(1 − θ) at u = logit θ."""
    return -(a and a * mp.log1p(mp.exp(-u))) - (b and b * mp.log1p(mp.exp(u)))


def logit_beta(a, b):
    constant = log_beta(a, b)
    return Unimodal(lambda u: log_trials(a, b, u) - constant, mp.log(a / b))


def log_inverse_gamma(shape, rate):
    constant = shape * mp.log(rate) - mp.loggamma(shape)
    return Unimodal(lambda u: constant - shape * u - rate * mp.exp(-u), mp.log(rate / shape))


class Levels:
    """A function with the given turning points, which peaks first, under a distribution."""

    def __init__(self, function, turns, distribution):
        self.function, self.turns, self.distribution = function, turns, distribution

    @property
    def top(self):
        return max(map(self.function, self.turns))

    def below(self, level):
        ends, knots = [-INF], [-INF, *self.turns, INF]
        for left, peak, right in zip(knots[::2], knots[1::2], knots[2::2], strict=False):
            if self.function(peak) > level:
                start = max(min(peak, mpf(200)), -200) if abs(peak) == INF else peak
                for end in (left, right):
                    near = end == peak or (abs(end) < INF and self.function(end) > level)
                    ends.append(
                        end if near else bisect(lambda u: self.function(u) - level, start, end)
                    )
        gaps = zip(ends[::2], [*ends[1::2], INF], strict=True)
        return sum(self.distribution.mass(low, high) for low, high in gaps if low < high)

    def below_point(self, u):
        return self.below(self.function(u))


def normal_location(n, mean, sd, prior_mean, prior_sd):
    """log RB under the posterior, the log predictive density, and the tail probability."""
    n, mean, sd, prior_mean, prior_sd = map(mpf, (n, mean, sd, prior_mean, prior_sd))
    noise, prior = sd**2 / n, prior_sd**2
    predictive = Normal(prior_mean, noise + prior)
    variance = 1 / (1 / noise + 1 / prior)
    posterior = Normal(variance * (mean / noise + prior_mean / prior), variance)
    log_m = predictive.log_pdf(mean)
    levels = Levels(lambda u: Normal(u, noise).log_pdf(mean) - log_m, [mean], posterior)
    return levels, log_m, 2 * predictive.tail(prior_mean + abs(mean - prior_mean), 1)


def bernoulli(n, t, a, b):
    """log RB on the logit scale under the posterior, and the log predictive probability."""
    n, t, a, b = map(mpf, (n, t, a, b))
    log_m = log_beta(a + t, b + n - t) - log_beta(a, b)
    peak = INF if t == n else mp.log(t / (n - t))
    levels = Levels(lambda u: log_trials(t, n - t, u) - log_m, [peak], logit_beta(a + t, b + n - t))
    return levels, log_m


def beta_binomial_tail(n, t, a, b, tie=1e-25):
    """Whole runs of counts are summed by Euler-Maclaurin, but for 200 terms at either end."""
    a, b = mpf(a), mpf(b)
    constant = mp.loggamma(n + 1) - mp.loggamma(n + a + b) - log_beta(a, b)

    def log_mass(k):
        rising = mp.loggamma(k + a) + mp.loggamma(n - k + b)
        return constant + rising - mp.loggamma(k + 1) - mp.loggamma(n - k + 1)

    def mass(k):
        return mp.exp(log_mass(k))

    def total(first, last):
        if last - first < 400:
            return sum(map(mass, range(first, last + 1)))
        low, high = mpf(first) + 199.5, mpf(last) - 199.5
        strides = [mpf(3) ** k for k in range(3, 20) if 3**k < (high - low) / 2]
        points = sorted([low, high, *(low + s for s in strides), *(high - s for s in strides)])
        middle = sum(gauss(mass, *pair) for pair in pairwise(points))
        middle -= (mp.diff(mass, high) - mp.diff(mass, low)) / 24
        return total(first, first + 199) + middle + total(last - 199, last)

    level, result = log_mass(t) + tie, 0
    turn = int(mp.ceil((n * (a - 1) - (b - 1)) / (a + b - 2))) if a + b != 2 else n
    turn = min(max(turn, 0), n)
    for first, last in ((0, turn), (turn + 1, n)):
        if first <= last:
            low, high = sorted((first, last), key=log_mass)
            if log_mass(low) <= level < log_mass(high):
                edge = bisect(lambda k: level - log_mass(k), mpf(low), mpf(high))
                high = int(mp.floor(edge) if low < high else mp.ceil(edge))
            result += total(min(low, high), max(low, high)) if log_mass(low) <= level else 0
    return result


class LocationScale:
    def __init__(self, n, mean, variance, prior_mean, tau2, shape, rate):
        values = map(mpf, (n, mean, variance, prior_mean, tau2, shape, rate))
        n, mean, variance, prior_mean, tau2, shape, rate = values
        squares = (n - 1) * variance / 2
        extra = squares + n * (mean - prior_mean) ** 2 / (2 * (n * tau2 + 1))
        weight = n + 1 / tau2
        centre = (n * mean + prior_mean / tau2) / weight

        prior = log_inverse_gamma(shape, rate)
        posterior = log_inverse_gamma(shape + n / 2, rate + extra)
        self.variance = Levels(
            lambda u: posterior.log_pdf(u) - prior.log_pdf(u), [mp.log(2 * extra / n)], posterior
        )

        before = Student(2 * shape, prior_mean, tau2 * rate / shape)
        after = Student(2 * shape + n, centre, (rate + extra) / ((shape + n / 2) * weight))
        e, new, old = centre - prior_mean, after.df + 1, before.df + 1
        cubic = [old * e * after.breadth, old * after.breadth - new * (before.breadth + e**2)]
        roots = mp.polyroots([*cubic, (old - 2 * new) * e, -n], 500, extraprec=500, asc=True)
        turns = sorted(centre + r.real for r in roots if abs(r.imag) <= 1e-40 * abs(r))
        self.mean = Levels(lambda u: after.log_pdf(u) - before.log_pdf(u), turns, after)

        half, u = (n - 1) / 2, mp.log(squares / rate)
        predictive = logit_beta(half, shape)
        mode = mp.log((half - 1) / (shape + 1)) if half > 1 else None
        self.variance_tail = (
            Levels(lambda u: predictive.log_pdf(u) - u, [mode], predictive).below_point(u)
            if half > 1
            else predictive.tail(u, 1)
        )
        self.log_variance_worst = (
            half * (mp.log(half) - 1) - mp.loggamma(half) - predictive.log_pdf(u)
        )
        df = n + 2 * shape - 1
        given = Student(df, prior_mean, (tau2 + 1 / n) * 2 * (rate + squares) / df)
        self.mean_tail = 2 * given.tail(prior_mean + abs(mean - prior_mean), 1)
        growth = mp.log((rate + extra) / (rate + squares))
        self.log_mean_worst = mp.log(n * tau2 + 1) / 2 + (shape + n / 2) * growth
        self.log_marginal = predictive.log_pdf(u) + given.log_pdf(mean)
