"""A report's findings under the names by which programs read them."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from replicate.applied.report import words
from replicate.applied.report.findings import Findings
from replicate.applied.report.remedy import Remedy
from replicate.applied.report.verdict import Verdict, direction
from replicate.core.inference.parts import WHOLE
from replicate.core.inference.results import Interval

Keys = dict[str, Any]
WITHHELD = ["evidence", "tail probability", "estimate", "breakdown point", "tipping point"]


def keys(found: Findings) -> Keys:
    """Every number, and under "unanswered" the reason for each that is missing."""
    named = _setting(found) | _model_check(found)
    reasons = {subject: str(error) for subject, error in found.refused.items()}
    if found.verdict:
        named |= _verdict(found.verdict)
    if found.boundary:
        named["log_bayes_factor_against_boundary"] = found.boundary.log_factor
    if found.fits:
        named |= _conflict(found) | _estimates(found) | _robustness(found)
    elif check := found.model_check:
        finding = words.misfit(check, found.question.quantity)
        reasons |= dict.fromkeys(WITHHELD, f"the model does not fit: {finding}")
    if found.remedy:
        named |= _remedy(found.remedy, found)
    return _with_plain_values(named) | {"unanswered": reasons}


def _with_plain_values(named: Keys) -> Keys:
    """A log_x also gives x, or None where floating point cannot hold x."""
    plain: Keys = {}
    for name, value in named.items():
        if name.startswith("log_") and not name.endswith("_error"):
            plain[name.removeprefix("log_")] = None
            with suppress(OverflowError):
                plain[name.removeprefix("log_")] = math.exp(value)
        plain[name] = np.asarray(value).tolist()
    return plain


def _known(**values: object) -> Keys:
    return {name: value for name, value in values.items() if value is not None}


def _setting(found: Findings) -> Keys:
    question, belief, asked = found.question, found.question.belief, found.question.hypothesis
    named: Keys = {
        "parameter": belief.parameter,
        "hypothesis": [asked.low, asked.high] if isinstance(asked, Interval) else asked,
        "threshold": question.threshold,
        "gamma": question.gamma,
        "epsilon": question.epsilon,
    }
    if (model := belief.model) is None:
        named |= _known(effective_sample_size=belief.effective_sample_size, r_hat=belief.r_hat)
        return named | _known(divergences=belief.u_ratio.divergences or None)
    prior = words.prior_of(belief, question.quantity.names)
    return named | {"model": type(model).__name__, **model.statistics, "prior": prior}


def _model_check(found: Findings) -> Keys:
    if (check := found.model_check) is None:
        return {}
    named: Keys = {"model_fits": check.fits, "model_tail_probability": check.tail_probability}
    if free := found.model_free:
        asked = found.question.hypothesis, found.analysed_name
        named |= {"model_free_call": free.call(*asked), "model_free_command": free.command(*asked)}
        if posterior := found.in_own_units:
            named["model_free_median"] = posterior.median
            named["model_free_interval"] = [posterior.low, posterior.high]
        for own in found.checks.values():
            named["log_model_free_tail_probability"] = own.log_tail_probability
    return named


def _verdict(verdict: Verdict) -> Keys:
    named = _known(grade=verdict.grade)
    if evidence := verdict.evidence:
        named |= _known(
            direction=verdict.direction,
            log_ratio=evidence.log_ratio,
            log_strength=evidence.log_strength,
            log_bayes_factor=evidence.log_bayes_factor,
            is_bound=evidence.is_bound,
            log_ratio_error=evidence.log_ratio_error,
            strength_error=evidence.strength_error,
        )
    if free := verdict.model_free:
        named["model_free_direction"] = direction(free) if evidence else verdict.direction
        named["log_model_free_ratio"] = free.log_ratio
        named["log_model_free_strength"] = free.log_strength
        named["log_model_free_bayes_factor"] = free.log_bayes_factor
    if verdict.outlier and verdict.without_outlier:
        named["outlier"] = verdict.outlier.value
        named["log_without_outlier_ratio"] = verdict.without_outlier.log_ratio
    return named


def _conflict(found: Findings) -> Keys:
    named: Keys = {}
    if checks := found.checks:
        tails = [float(check.log_tail_probability) for check in checks.values()]
        named = {"log_tail_probability": min(tails), "conflict": bool(found.failing)}
        named["at_fault"] = found.failing[0].name if found.failing else None
    if len(checks) > 1:
        for part, check in checks.items():
            key = part.name.replace(" ", "_")
            named[f"log_{key}_tail_probability"] = check.log_tail_probability
            named[f"log_{key}_worst_case"] = check.log_worst_case
    for part, weights in found.weights.items():
        owner = "" if part == WHOLE else f"{part.name}_"
        named[f"{owner}posterior_weights"] = weights.after
    return named


def _estimates(found: Findings) -> Keys:
    named = _known(posterior_mean=found.posterior_mean, credible_region_shown=found.region_shown)
    if posterior := found.posterior:
        named["posterior_median"] = posterior.median
        named["posterior_interval"] = [posterior.low, posterior.high]
    if found.best:
        named["estimate"] = found.best.value
    for kind, region in ("credible", found.region), ("plausible", found.plausible_region):
        if region:
            named[f"{kind}_region"] = region.intervals or region.points
            named[f"{kind}_content"] = region.content
    return named


def _robustness(found: Findings) -> Keys:
    named = _known(log_breakdown=found.log_breakdown, log_worst_case=found.log_worst_case)
    if widths := found.widths:
        named["tipping_point"] = widths.nearest.factor if widths.nearest else None
        if widths.nearest:
            named["tipping_part"] = widths.nearest.family.part.name
            named["tipping_conflicts"] = widths.nearest_conflicts
    ranges = {"content": found.content_bounds}
    if bounds := found.evidence_bounds:
        ranges |= {"ratio": bounds.ratio, "strength": bounds.strength}
    for name, each in ranges.items():
        if each:
            named |= {f"log_{name}_lower": each.log_lower, f"log_{name}_upper": each.log_upper}
    return named


def _remedy(remedy: Remedy, found: Findings) -> Keys:
    named: Keys = {
        "repaired_prior": words.as_option(remedy.prior, remedy.digits, found.question.belief),
        "wide_prior": words.describe_prior(remedy.prior, found.question.quantity.names),
    }
    if remedy.factors:
        named["repair_factor"] = max(remedy.factors.values(), key=lambda each: abs(math.log(each)))
    for key, results in ("repaired", remedy.results), ("mixed", remedy.mixed):
        if results:
            named[f"{key}_credible_region"] = results.region.intervals
        if results and (evidence := results.evidence):
            named[f"{key}_direction"] = direction(evidence)
            named[f"log_{key}_ratio"] = evidence.log_ratio
            named[f"log_{key}_strength"] = evidence.log_strength
    return named
