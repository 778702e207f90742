"""Relative belief inferences, prior-data conflict and robustness to the prior."""

from replicate.distributions.base import Distribution
from replicate.distributions.mixture import Mixture
from replicate.distributions.normal_gamma import NormalGamma
from replicate.distributions.priors import truncate
from replicate.draws.beliefs import from_draws
from replicate.draws.check import check_draws
from replicate.inference.belief import Belief
from replicate.inference.conflict import Check, LocationScaleCheck
from replicate.inference.model_check import ModelCheck
from replicate.inference.results import (
    Bounds,
    Derivative,
    Evidence,
    EvidenceBounds,
    Interval,
    Region,
)
from replicate.models.base import SamplingModel
from replicate.models.bernoulli import Bernoulli
from replicate.models.correlation import Correlation
from replicate.models.estimate import Estimate
from replicate.models.finite import FiniteModel
from replicate.models.likelihood import Model
from replicate.models.location_scale import NormalLocationScale
from replicate.models.normal_location import NormalLocation
from replicate.models.poisson import Poisson
from replicate.models.regression import from_fit
from replicate.models.t_test import TTest
from replicate.models.two_groups import TwoGroups, compare
from replicate.planning.bias import Bias
from replicate.planning.sample_size import SampleSize, sample_size
from replicate.report.questions import assess
from replicate.report.report import Assessment
from replicate.report.table import evidence_table
from replicate.robustness.geometric import GeometricContamination
from replicate.robustness.informativity import weak_informativity
from replicate.robustness.linear import LinearContamination
from replicate.robustness.widening import Repair, Widening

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
