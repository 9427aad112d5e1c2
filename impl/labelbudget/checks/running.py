"""Run the laws on a user's code or on ours, with generated tables or the user's own."""

from collections.abc import Callable, Collection
from typing import Any, Unpack

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from labelbudget.checks.user_code import loader
from labelbudget.tables import Encoder, read_table
from labelspec.checking import Options, Report, plan
from labelspec.data import Dataset
from labelspec.fields import InputError, require
from labelspec.kind import Kind, kind_named


def check(
    subject: Any = None,
    kind: str | Kind | None = None,
    *,
    data: Any = None,
    target: Any = None,
    laws: Collection[str] = (),
    **options: Unpack[Options],
) -> Report:
    """Run the laws of `kind` on `subject`, an object or "FILE.py:NAME". With none, on our own code.

    `data` is a Dataset, `(X, y)`, or anything that `read_table` takes with this `target`. `laws`
    names files that define further laws. The other keywords are `labelspec.checking.Options`.
    """
    require(not isinstance(laws, str), "laws", "a list of files", laws)
    with loader() as load:
        for file in laws:
            load(str(file))
        subjects = _subjects(subject, kind, load)
        trials = plan(subjects, data=_dataset(data, target), **options)
        with threadpool_limits(1):  # On tables this small, threads only wait for each other.
            progress = tqdm(trials, unit="law", leave=False, disable=None)
            return Report(tuple(trial.run() for trial in progress))


def _subjects(subject: Any, kind: str | Kind | None, load: Callable[[str], Any]) -> dict[str, Any]:
    if subject is None:
        from labelbudget.checks.subjects import OURS

        if kind is None:
            return OURS
        if (name := kind_named(kind).name) not in OURS:
            raise InputError(f"we have no {name} of our own, so name the one to check")
        return {name: OURS[name]}
    kind = kind_named(kind, "the subject's kind (--as)")
    return {kind.name: load(subject) if isinstance(subject, str) and not kind.load else subject}


def _dataset(data: Any, target: Any) -> Dataset | None:
    if data is None and target is not None:
        raise InputError("a target (--target) needs a table (--data)")
    if data is None or isinstance(data, Dataset):
        return data
    if isinstance(data, tuple) and len(data) == 2:
        data, target = data
    table = read_table(data, target=target)
    encoder = Encoder.fit(table)
    return Dataset(encoder.transform(table), table.target, encoder.names, table.classes)
