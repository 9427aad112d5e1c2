"""The table that a study runs on."""

from typing import Any

import numpy as np
from attrs import evolve

from labelbudget.tables import Table, read_table
from labelspec import lesson_data
from labelspec.data import Dataset
from labelspec.fields import require
from labelspec.lesson_data import subscriber_table


def table_of(data: Any, options: dict[str, Any], with_readings: bool) -> Table:
    """Read the data or, with none, make the lesson's table, with or without its readings."""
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
