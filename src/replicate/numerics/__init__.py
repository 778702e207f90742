"""Probabilities of level sets, in log space. Nothing here knows of any statistical model.

All of it works on a coordinate u that ranges over the whole line (see `scales`), and expects
its caller to have silenced NumPy's floating-point warnings with `arrays.quiet`.
"""
