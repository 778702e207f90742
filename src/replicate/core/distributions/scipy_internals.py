"""All that we use of SciPy without its promise, for want of a public route.

SciPy exports no class for a frozen or a new-style distribution, and does not say what a new-style
one was made from. If a release changes any of this, `test_scipy_internals.py` names what.
"""

from typing import Any

import numpy as np
from scipy import stats

FROZEN = type(stats.norm()).__mro__[1]
NEW_CONTINUOUS = stats.Uniform.__mro__[1]
NEW_DISCRETE = stats.Binomial.__mro__[1]


def before_transforming(transformed: Any) -> Any:
    """The distribution that was shifted, scaled, cut or exponentiated to make this one."""
    return transformed._dist


def is_exponentiated(candidate: object) -> bool:
    """Whether it is a result of `stats.exp`."""
    return getattr(candidate, "_g", None) is np.exp


def borrowed_family(new_style: Any) -> object:
    """The family that `stats.make_distribution` was given, whose methods it borrows; or None."""
    return getattr(new_style._pdf_formula, "__self__", None)


def parameters(new_style: Any) -> dict[str, Any]:
    """Its parameters by name."""
    return dict(new_style._parameters)
