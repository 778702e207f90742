"""Relative belief inferences, prior-data conflict and robustness to the prior."""

from replicate.applied.draws.beliefs import from_draws
from replicate.applied.draws.check import check_draws
from replicate.applied.models.correlation import Correlation
from replicate.applied.models.estimate import Estimate
from replicate.applied.models.likelihood import Model
from replicate.applied.models.model_check import ModelCheck
from replicate.applied.models.poisson import Poisson
from replicate.applied.models.regression import from_fit
from replicate.applied.models.t_test import TTest
from replicate.applied.models.two_groups import TwoGroups, compare
from replicate.applied.planning.bias import Bias
from replicate.applied.planning.sample_size import SampleSize, sample_size
from replicate.applied.report.questions import assess
from replicate.applied.report.report import Assessment
from replicate.applied.report.table import evidence_table
from replicate.core.distributions.base import Distribution
from replicate.core.distributions.mixture import Mixture
from replicate.core.distributions.normal_gamma import NormalGamma
from replicate.core.distributions.priors import truncate
from replicate.core.inference.belief import Belief
from replicate.core.inference.conflict import Check, LocationScaleCheck
from replicate.core.inference.results import (
    Bounds,
    Derivative,
    Evidence,
    EvidenceBounds,
    Interval,
    Region,
)
from replicate.core.models.base import SamplingModel
from replicate.core.models.bernoulli import Bernoulli
from replicate.core.models.finite import FiniteModel
from replicate.core.models.location_scale import NormalLocationScale
from replicate.core.models.normal_location import NormalLocation
from replicate.core.robustness.geometric import GeometricContamination
from replicate.core.robustness.informativity import weak_informativity
from replicate.core.robustness.linear import LinearContamination
from replicate.core.robustness.widening import Repair, Widening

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
    "from_draws",
    "from_fit",
    "sample_size",
    "truncate",
    "weak_informativity",
]
