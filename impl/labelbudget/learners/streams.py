"""The spec's seeded streams, and those that we add. Nothing here touches a global generator."""

from labelspec.streams import CENTRES, MIXING, SPLITTING, VISITS, Stream, indices, stream

__all__ = [
    "CENTRES", "FITTING", "MIXING", "REPEATS", "SPLITTING", "VISITS",
    "Stream", "a_seed", "indices", "stream",
]  # fmt: skip

FITTING, REPEATS = 4606, 90002


def a_seed(draws: Stream) -> int:
    """A seed for another generator, which suits scikit-learn's and the tree grower's."""
    return 1 + int(indices(draws, 1, 2**31 - 2)[0])
