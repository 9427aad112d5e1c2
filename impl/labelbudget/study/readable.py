"""A tree small enough to read, for the report."""

from labelbudget.learners.fitting import fit
from labelbudget.learners.streams import FITTING, MIXING, stream
from labelbudget.study.repeat import first_train_rows
from labelbudget.tables import Encoder, Table
from labelbudget.tables.naming import named
from labelspec.study import Plan
from labelspec.tree import TreeSettings

READABLE = TreeSettings(depth=3, min_size=40)

MOST_ROWS = 20_000
"""It is fitted on a random sample of at most this many train rows."""


def readable_tree(table: Table, plan: Plan) -> str:
    train = first_train_rows(table, plan)
    rows = train[stream(plan.seed, MIXING).permutation(len(train))[:MOST_ROWS]]
    encoder = Encoder.fit(table, rows)
    features = encoder.encode(table, rows)
    tree = fit(READABLE, features, table.target[rows], stream(plan.seed, FITTING))
    return str(named(tree, table, rows, encoder, features))
