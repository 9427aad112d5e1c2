"""Whether the next round is likely to pay, as `labelspec.campaign.Forecast` defines it."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from labelspec.campaign import Forecast, Outlook, Round


def outlook(
    rounds: Sequence[Round], visits: int, cost: float, worth: float, most_finds: int | None,
    forecast: Forecast = Forecast(),
) -> Outlook:  # fmt: skip
    """Forecast so many more targeted visits. `most_finds` is the most that may remain."""
    from scipy.special import betainc

    searched = [(it.finds - it.audit_finds, it.visits - it.audit_visits) for it in reversed(rounds)]
    finds, tried = np.array([pair for pair in searched if pair[1]]).reshape(-1, 2).T
    most = visits if most_finds is None else min(visits, most_finds)
    expected = None
    verdict: Literal["likely", "unclear", "unlikely"] = "unclear"
    if len(tried):
        weights = forecast.discount ** np.arange(len(tried))
        hits, misses = weights @ finds, weights @ (tried - finds)
        expected = float(min(visits * hits / (hits + misses), most))
        below = betainc(hits + 0.5, misses + 0.5, min(cost / worth, 1) if worth else 1)  # Jeffreys.
        losses = (finds * worth < tried * cost)[: forecast.patience]
        if 1 - below >= forecast.likely:
            verdict = "likely"
        elif below >= forecast.likely and losses.sum() == forecast.patience:
            verdict = "unlikely"
    if most * worth <= visits * cost:
        verdict = "unlikely"
    return Outlook(cost=cost, worth=worth, visits=visits, finds=expected, verdict=verdict)
