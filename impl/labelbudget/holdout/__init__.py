"""Which of a table's rows may be scored, and how they must be held out for a fair score."""

from labelbudget.holdout.leaks import DataLeak, find_leaks
from labelbudget.holdout.settling import Settled, settle

__all__ = ["DataLeak", "Settled", "find_leaks", "settle"]
