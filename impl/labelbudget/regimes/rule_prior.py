"""Starting a search from the user's rule, as `labelspec.campaign.RulePrior` defines it."""

import numpy as np
from scipy.special import logit, ndtr, ndtri

from labelbudget.regimes.audit import Flags
from labelspec.campaign import RulePrior
from labelspec.fields import Floats, Ints


def normal_scores(values: Floats) -> Floats:
    """Van der Waerden scores: the normal quantile of each value's mid-rank. Gaps rank lowest."""
    filled = np.where(np.isnan(values), -np.inf, values)
    _, levels, counts = np.unique(filled, return_inverse=True, return_counts=True)
    return np.asarray(ndtri((counts.cumsum() - counts / 2) / len(values))[levels])


def rule_share(prior: RulePrior, rule: Floats, tried: Ints, finds: Flags) -> float:
    """The share of a round that follows the rule, by a Cochran-Armitage test for trend."""
    scores, outcomes = rule[tried], finds[tried]
    if outcomes.all() or not outcomes.any() or not np.ptp(scores):
        return 0.5
    return float(ndtr(prior.sharpness * np.corrcoef(scores, outcomes)[0, 1] * np.sqrt(len(tried))))


def with_rule(
    prior: RulePrior, rule: Floats, probabilities: Floats | None, listed_finds: int, past_cases: int
) -> Floats:
    """Scores for the rule's part of a round: the model's log odds, plus the rule as a prior."""
    if probabilities is None:
        return rule
    log_odds = logit(probabilities.clip(prior.floor, 1 - prior.floor))
    weight = prior.weight * (prior.with_past_cases if past_cases else 1)
    return np.asarray(log_odds + weight / (1 + listed_finds / prior.halved_at) * rule)
