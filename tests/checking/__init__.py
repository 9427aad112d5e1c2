"""Tests of the machinery that runs the laws."""

from functools import partial

import labelbudget

check_here = partial(labelbudget.check, workers=0)
"""For tests that are not about workers, and so need not wait for one to import this folder."""
