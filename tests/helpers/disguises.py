"""Priors that the library does not recognise, and so integrates numerically."""

from scipy import stats


class _Beta(type(stats.beta)):
    pass


class _Gamma(type(stats.gamma)):
    pass


unnamed_beta, unnamed_gamma = _Beta(a=0, b=1, name="unnamed"), _Gamma(a=0, name="unnamed")
NewBeta, NewGamma = stats.make_distribution(unnamed_beta), stats.make_distribution(unnamed_gamma)
