"""Priors, posteriors, and the distributions of statistics, with one class for each family."""
