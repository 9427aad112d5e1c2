"""Which of a table's rows may be scored, and how they must be held out for a fair score."""

from labelbudget.holdout.settling import Settled, settle

__all__ = ["Settled", "settle"]
