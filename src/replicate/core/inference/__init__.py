"""Beliefs about a parameter, checks of its prior, and the results that they return."""
