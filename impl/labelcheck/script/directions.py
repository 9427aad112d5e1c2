"""Which way a score is better, as far as its metric's name tells."""

import re

_LOSS = re.compile(r"error|loss|deviance|r?mse$")
_GAIN = re.compile(r"score|report|matrix|cross_val")


def is_a_loss(metric: str) -> bool:
    return bool(_LOSS.search(metric))


def may_flatter(metric: str, reported: float, mended: float) -> bool:
    """False if the mended score is surely the better one."""
    if is_a_loss(metric):
        return mended >= reported
    return mended <= reported or not _GAIN.search(metric)
