"""The form in which a model is pickled: plain values, under a format number.

A pickle names none of our classes, so they may move or be renamed. Each record is a dict of its
fields, tagged with its key in `RECORDS`. To change such a record's fields or what they mean, raise
`FORMAT`, add the step from the last format to `UPGRADES`, and store fixtures of the new one in
tests/workflow/stored. A user's estimator is pickled as it is.
"""

from collections.abc import Callable
from typing import Any

from attrs import fields

from labelbudget.evaluation import format_1
from labelbudget.learners.committee import FittedCommittee
from labelbudget.learners.estimators import FittedEstimator
from labelbudget.learners.linear import LinearModel, LogisticModel
from labelbudget.learners.stacking import Stacked, TextScores
from labelbudget.learners.text.vocabulary import Vocabulary
from labelbudget.learners.tree import Tree, Trees
from labelbudget.tables.adapter import Adapter, Decoded, Original, Reordered
from labelbudget.tables.encoder import Encoder, Rule
from labelbudget.tables.spelling import Spelling
from labelbudget.tables.table import Column
from labelspec.fields import InputError
from labelspec.learners import Committee, Linear
from labelspec.tree import Statement, TreeSettings

FORMAT = 3

UPGRADES: dict[int, Callable[[Any], Any]] = {1: format_1.upgrade, 2: lambda state: state}
"""From each earlier format's plain values to the next format's. Format 3 only added free text."""

RECORDS: dict[str, type] = {
    "adapter": Adapter,
    "column": Column,
    "committee": FittedCommittee,
    "committee settings": Committee,
    "decoded": Decoded,
    "encoder": Encoder,
    "estimator": FittedEstimator,
    "line": LinearModel,
    "linear settings": Linear,
    "odds": LogisticModel,
    "original": Original,
    "reordered": Reordered,
    "rule": Rule,
    "spelling": Spelling,
    "stacked": Stacked,
    "text scores": TextScores,
    "tree": Tree,
    "tree settings": TreeSettings,
    "trees": Trees,
    "vocabulary": Vocabulary,
}

_TAGS = {record: tag for tag, record in RECORDS.items()}


def flattened(value: Any) -> Any:
    if type(value) in _TAGS:
        state = {field.alias: getattr(value, field.name) for field in fields(type(value))}
        return {"record": _TAGS[type(value)], **flattened(state)}
    if type(value) is Statement:
        return {"statement": str(value)}
    return _throughout(value, flattened)


def rebuilt(value: Any) -> Any:
    value = _throughout(value, rebuilt)
    if type(value) is dict and "record" in value:
        return RECORDS[value.pop("record")](**value)
    return Statement(value["statement"]) if type(value) is dict and "statement" in value else value


def upgraded(version: int, state: Any) -> Any:
    if version > FORMAT:
        raise InputError(
            f"the model is of format {version}, newer than {FORMAT}: upgrade labelbudget"
        )
    for step in range(version, FORMAT):
        state = UPGRADES[step](state)
    return state


def _throughout(value: Any, change: Callable[[Any], Any]) -> Any:
    if type(value) is dict:
        return {key: change(part) for key, part in value.items()}
    return tuple(map(change, value)) if type(value) is tuple else value
