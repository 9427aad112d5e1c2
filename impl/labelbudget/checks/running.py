"""Run the laws on a user's code or on ours, with generated tables or the user's own."""

from collections.abc import Collection
from typing import Any, Unpack

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from labelbudget.checks.user_code import loader
from labelbudget.tables import Encoder, read_table
from labelspec.checking import Options, Report, plan
from labelspec.data import Dataset
from labelspec.fields import InputError, require
from labelspec.law import KINDS


def check(
    subject: Any = None,
    kind: str | None = None,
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
    if kind is not None or subject is not None:
        require(kind in KINDS, "the subject's kind (--as)", f"one of {', '.join(KINDS)}", kind)
    with loader() as load:
        for file in laws:
            load(str(file))
        if subject is None:
            from labelbudget.checks.subjects import OURS

            subjects = {kind: OURS[kind]} if kind else OURS
        else:
            subjects = {str(kind): load(subject) if isinstance(subject, str) else subject}
        trials = plan(subjects, data=_dataset(data, target), **options)
        with threadpool_limits(1):  # On tables this small, threads only wait for each other.
            progress = tqdm(trials, unit="law", leave=False, disable=None)
            return Report(tuple(trial.run() for trial in progress))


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
