"""Beliefs and checks from simulation: MCMC output, and draws from the prior predictive."""
