"""Derivatives along a path by finite differences of its exact beliefs."""

import numpy as np


def summary(belief, value):
    evidence = belief.evidence(value)
    return np.array([evidence.ratio, evidence.strength, belief.posterior_density(value)])


def finite_difference(path, value, step):
    """One-sided, of second order."""
    f0, f1, f2 = (summary(path.at(k * step), value) for k in range(3))
    return (4 * f1 - f2 - 3 * f0) / (2 * step)
