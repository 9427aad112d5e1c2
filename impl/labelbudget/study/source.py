"""The table that a study runs on, and its columns by name."""

from typing import Any

import numpy as np
from attrs import evolve

from labelbudget.tables import Table, read_table
from labelcheck.text import Names
from labelspec import lesson_data
from labelspec.data import Dataset
from labelspec.fields import require
from labelspec.lesson_data import subscriber_table


def table_of(data: Any, options: dict[str, Any], with_readings: bool) -> Table:
    """With no data it is the lesson's, whose readings are columns only if they are wanted."""
    if data is None:
        require(not options, "a table", f"given along with {' and '.join(options)}", data)
        return _subscribers(with_readings)
    sought = isinstance(data, Table | Dataset) or "positive" in options
    require(sought, "positive", "the target value that counts as a find", None)
    table = read_table(data, **options)
    labelled = table.task == "classification" and table.target.min() >= 0
    require(labelled, "the target", "a class for every row", table.target_name)
    return table


def _subscribers(with_readings: bool) -> Table:
    people = subscriber_table()
    names = [*lesson_data.FEATURES, *(lesson_data.READINGS if with_readings else ())]
    features = np.array([people[name] for name in names]).T
    table = Table.of(features, people[lesson_data.TARGET], names, lesson_data.CLASSES)
    return evolve(table, target_name=lesson_data.TARGET)


def ordered_column(table: Table, name: object, role: str) -> int:
    """The place of a column whose values have an order, as two levels do."""
    place = Names([column.name for column in table.columns], "column in use").find(name, role)
    column = table.columns[place]
    is_ordered = len(column.levels) <= 2 and column.kind != "text"
    require(is_ordered, role, "of numbers, dates or two values", column.name)
    return place
