"""A tree small enough to read, for the report."""

from attrs import evolve

from labelbudget.learners.streams import MIXING, stream
from labelbudget.learners.tree import fit_tree
from labelbudget.study.repeat import first_train_rows
from labelbudget.tables import Encoder, Table
from labelspec.study import Plan
from labelspec.tree import TreeSettings

READABLE = TreeSettings(depth=3, min_size=40)

MOST_ROWS = 20_000
"""It is fitted on a random sample of at most this many train rows."""


def readable_tree(table: Table, plan: Plan) -> str:
    train = first_train_rows(table, plan)
    rows = train[stream(plan.seed, MIXING).permutation(len(train))[:MOST_ROWS]]
    encoder = Encoder.fit(table, rows)
    tree = fit_tree(encoder.encode(table, rows), table.target[rows], READABLE)
    return str(evolve(tree, columns=encoder.names, classes=table.classes))
