"""Beliefs about the coefficients of a statsmodels fit, each from its estimate and its error."""
