"""One small implementation of `labelspec`, and the way to run it on a table of your own."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from labelbudget.checks import check as check
    from labelbudget.evaluation import evaluate as evaluate
    from labelbudget.fieldwork import next_visits as next_visits
    from labelbudget.kmeans import cluster as cluster
    from labelbudget.lesson import run_lesson as run_lesson
    from labelbudget.regimes import learn as learn
    from labelbudget.regimes import run as run
    from labelbudget.splitting import split_rows as split_rows
    from labelbudget.study.planning import compare as compare
    from labelbudget.subscribers import lesson_split as lesson_split
    from labelbudget.subscribers import subscriber_table as subscriber_table
    from labelbudget.tables import read_table as read_table
    from labelbudget.tree import fit_tree as fit_tree

# Each name is loaded when first used, so that a command pays only for the libraries that it needs.
_HOMES = {
    "check": "checks",
    "cluster": "kmeans",
    "compare": "study.planning",
    "evaluate": "evaluation",
    "fit_tree": "tree",
    "learn": "regimes",
    "lesson_split": "subscribers",
    "next_visits": "fieldwork",
    "read_table": "tables",
    "run": "regimes",
    "run_lesson": "lesson",
    "split_rows": "splitting",
    "subscriber_table": "subscribers",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'labelbudget' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"labelbudget.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
