"""The search's part of a list: one round of the reinforcement regime, with its reasons."""

import numpy as np
from attrs import frozen

from labelbudget.fieldwork.reasons import Explainer, Reason
from labelbudget.fieldwork.status import CampaignStatus
from labelbudget.learners.streams import MIXING, stream
from labelbudget.regimes.pool import Pool
from labelbudget.regimes.ranking import Ranker
from labelbudget.regimes.scout import Scout
from labelbudget.tables import Encoder
from labelspec.campaign import RulePrior
from labelspec.fields import UNKNOWN, Floats, Ints
from labelspec.regimes import Reinforcement


@frozen
class SearchedRows:
    rows: Ints
    """Best first, if they have scores."""

    by_rule: int = 0
    """How many of them follow the user's rule."""

    scores: tuple[float, ...] = ()
    drivers: tuple[str, ...] = ()
    reasons: tuple[tuple[Reason, ...], ...] = ()


def search(
    campaign: CampaignStatus, regime: Reinforcement, seed: int, drawn: Ints, rule: Floats | None,
    explain: bool,
) -> SearchedRows:  # fmt: skip
    """The rows that fill the round beside the audit's `drawn` ones. A high `rule` goes first."""
    table, count = campaign.table, regime.batch - len(drawn)
    if not count:
        return SearchedRows(drawn[:0])
    encoder, labelled = Encoder.fit(table), np.flatnonzero(table.target != UNKNOWN)
    pool = Pool(encoder.encode(table), table.groups)
    taken = np.append(drawn, np.flatnonzero(campaign.pending))
    closed = np.flatnonzero(campaign.visited | campaign.skipped)
    rows, scorer = Scout(regime, pool, seed).choose(
        labelled, table.target[labelled], count, taken=taken, skipped=closed
    )
    by_rule = 0
    if rule is not None and len(rows):
        probabilities = scorer(pool.compact) if scorer else None
        ruled = _by_rule(campaign, rule, probabilities, closed, taken, len(rows), seed)
        units = np.arange(len(table)) if table.groups is None else table.groups
        rows = np.append(ruled, rows[~np.isin(units[rows], units[ruled])])[: len(rows)]
        by_rule = len(ruled)
    if not scorer:
        return SearchedRows(rows, by_rule)
    scores = scorer(pool.compact.take(rows)).clip(0, 1)
    order = np.argsort(-scores, kind="stable")
    explainer = Explainer(table, encoder, pool.compact, scorer, rows[order])
    reasons = explainer.reasons() if explain else []
    drivers = explainer.drivers()
    return SearchedRows(rows[order], by_rule, (*scores[order].tolist(),), (*drivers,), (*reasons,))


def _by_rule(
    campaign: CampaignStatus, values: Floats, probabilities: Floats | None, closed: Ints,
    taken: Ints, count: int, seed: int,
) -> Ints:  # fmt: skip
    """The rule's share of a round of `count` rows."""
    from labelbudget.regimes.rule_prior import normal_scores, rule_share, with_rule  # Loads SciPy.

    prior, rule = RulePrior(), normal_scores(values)
    # Past cases are finds whatever the rule says, so only listed rows test it, if those are known.
    tried = campaign.visited & campaign.listed if campaign.listed.any() else campaign.visited
    share = rule_share(prior, rule, np.flatnonzero(tried), campaign.finds)
    if not (count := int(share * count + 0.5)):
        return taken[:0]
    ranker = Ranker(stream(seed, MIXING).permutation(len(rule)), "random", campaign.table.groups)
    eligible = ranker.eligible(closed, np.append(np.flatnonzero(campaign.finds), taken))
    finds = campaign.count(campaign.finds & tried), campaign.count(campaign.finds & ~tried)
    return ranker.top(with_rule(prior, rule, probabilities, *finds), eligible, count)
