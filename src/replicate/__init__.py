"""Relative belief inferences, prior-data conflict and robustness to the prior."""

from replicate.belief import Belief
from replicate.conflict import Check, LocationScaleCheck
from replicate.contamination import GeometricContamination, LinearContamination
from replicate.models.bernoulli import Bernoulli
from replicate.models.finite import FiniteModel
from replicate.models.likelihood import Model
from replicate.models.location_scale import NormalLocationScale
from replicate.models.normal_gamma import NormalGamma
from replicate.models.normal_location import NormalLocation
from replicate.results import Bounds, Derivative, Evidence, EvidenceBounds, Region

__all__ = [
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
]
