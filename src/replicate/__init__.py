"""Relative belief inferences, prior-data conflict and robustness to the prior."""
