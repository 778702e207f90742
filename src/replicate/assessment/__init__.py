"""One report on a prior: conflict with the data, the evidence, and its sensitivity."""

from replicate.assessment.questions import assess
from replicate.assessment.report import Assessment

__all__ = ["Assessment", "assess"]
