"""How the digits are kept: coordinates, level sets and quadrature, all in log space.

Nothing here knows of a distribution or of Bayes' rule. Everything works on a coordinate u that
ranges over the whole line (see `coordinates`), and expects its caller to have silenced NumPy's
floating-point warnings with `arrays.quiet`.
"""
