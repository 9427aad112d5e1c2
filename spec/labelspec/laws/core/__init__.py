"""The lesson's part: what `check --profile lesson` holds an implementation to."""

MODULES = (
    "headline",
    "every_regime",
    "each_regime",
    "reinforcement",
    "state_machine",
    "tree",
    "clustering",
    "uniformity",
    "draws",
    "oracle",
)
"""In reading order."""
