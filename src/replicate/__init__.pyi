# The public names, which `__init__.py` reads from here and type checkers do too.

from . import formulas
from .applied.draws.beliefs import from_draws
from .applied.draws.check import check_draws
from .applied.fits.beliefs import from_fit
from .applied.models.correlation import Correlation
from .applied.models.estimate import Estimate
from .applied.models.likelihood import Model
from .applied.models.poisson import Poisson
from .applied.models.spread import ModelCheck
from .applied.models.t_test import TTest
from .applied.models.two_groups import TwoGroups, compare
from .applied.planning.bias import Bias
from .applied.planning.sample_size import SampleSize, sample_size
from .applied.report.questions import assess
from .applied.report.report import Assessment
from .applied.report.table import evidence_table
from .core.distributions.base import Distribution
from .core.distributions.mixture import Mixture
from .core.distributions.normal_gamma import NormalGamma
from .core.distributions.priors import truncate
from .core.inference.belief import Belief
from .core.inference.conflict import Check, LocationScaleCheck
from .core.inference.results import (
    Bounds,
    Derivative,
    Evidence,
    EvidenceBounds,
    Interval,
    Region,
)
from .core.models.base import SamplingModel
from .core.models.bernoulli import Bernoulli
from .core.models.finite import FiniteModel
from .core.models.location_scale import NormalLocationScale
from .core.models.normal_location import NormalLocation
from .core.robustness.geometric import GeometricContamination
from .core.robustness.informativity import weak_informativity
from .core.robustness.linear import LinearContamination
from .core.robustness.widening import Repair, Widening

__all__ = [
    "Assessment",
    "Belief",
    "Bernoulli",
    "Bias",
    "Bounds",
    "Check",
    "Correlation",
    "Derivative",
    "Distribution",
    "Estimate",
    "Evidence",
    "EvidenceBounds",
    "FiniteModel",
    "GeometricContamination",
    "Interval",
    "LinearContamination",
    "LocationScaleCheck",
    "Mixture",
    "Model",
    "ModelCheck",
    "NormalGamma",
    "NormalLocation",
    "NormalLocationScale",
    "Poisson",
    "Region",
    "Repair",
    "SampleSize",
    "SamplingModel",
    "TTest",
    "TwoGroups",
    "Widening",
    "assess",
    "check_draws",
    "compare",
    "evidence_table",
    "formulas",
    "from_draws",
    "from_fit",
    "sample_size",
    "truncate",
    "weak_informativity",
]
