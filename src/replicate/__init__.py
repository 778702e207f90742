"""Relative belief inferences, prior-data conflict and robustness to the prior."""

from replicate.assessment import Assessment, assess
from replicate.belief import Belief
from replicate.conflict import Check, LocationScaleCheck
from replicate.contamination import GeometricContamination, LinearContamination
from replicate.draws.belief import from_draws
from replicate.draws.check import check_draws
from replicate.models.bernoulli import Bernoulli
from replicate.models.finite import FiniteModel
from replicate.models.likelihood import Model
from replicate.models.location_scale import NormalLocationScale
from replicate.models.normal_gamma import NormalGamma
from replicate.models.normal_location import NormalLocation
from replicate.results import Bounds, Derivative, Evidence, EvidenceBounds, Region

__all__ = [
    "Assessment",
    "Belief",
    "Bernoulli",
    "Bounds",
    "Check",
    "Derivative",
    "Evidence",
    "EvidenceBounds",
    "FiniteModel",
    "GeometricContamination",
    "LinearContamination",
    "LocationScaleCheck",
    "Model",
    "NormalGamma",
    "NormalLocation",
    "NormalLocationScale",
    "Region",
    "assess",
    "check_draws",
    "from_draws",
]
