"""Local robustness: paths from the prior towards another, one kind of path to a file."""

from replicate.contamination.geometric import GeometricContamination
from replicate.contamination.linear import LinearContamination
from replicate.contamination.path import Contamination

__all__ = ["Contamination", "GeometricContamination", "LinearContamination"]
