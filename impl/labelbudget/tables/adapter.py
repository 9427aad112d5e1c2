"""A user's estimator, shown the columns and classes as its user knows them.

The reader sorts the columns, the encoder widens them, and classes become 0, 1, ... An estimator
that speaks of column 0, of "age" or of class 2 means the user's own, so all that is undone for it.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
from attrs import define, evolve, frozen
from numpy.typing import NDArray

from labelbudget.learners.estimators import parts, unfitted
from labelbudget.learners.features import as_features
from labelbudget.tables.encoder import Encoder
from labelbudget.tables.table import Table
from labelcheck.text import plain, quoted
from labelspec.fields import Floats, InputError, Ints
from labelspec.learners import Estimator
from labelspec.workflow import spelled

ABOUT_COLUMNS = ("categorical_features", "interaction_cst", "monotonic_cst")
"""scikit-learn's parameters that single columns out, as a ColumnTransformer does."""

OTHER_LEVEL = "(other)"
"""Stands for any level that was too rare in train to be encoded."""


@frozen
class Reordered:
    """The encoded matrix with each column where the source had it, and further 0/1 columns last."""

    places: tuple[int | None, ...]
    """For each of the source's columns, its first encoded one. None keeps its place with zeros."""

    def __call__(self, encoded: Floats) -> Floats:
        zeros = np.zeros(len(encoded))
        first = [zeros if place is None else encoded[:, place] for place in self.places]
        further = np.delete(encoded, [place for place in self.places if place is not None], axis=1)
        return np.column_stack([*first, further])


@frozen
class Original:
    """How to get one of the source's columns back from its encoded ones."""

    name: str
    start: int
    levels: tuple[Any, ...]
    """For a category: the level of each 0/1 column, and last the level of a row that has none."""

    gap: int | None
    """Where its "is missing" column is, if it has one."""

    def cells(self, encoded: Floats) -> NDArray[Any]:
        cells = encoded[:, self.start :]
        if self.levels:
            marks = np.column_stack([cells[:, : len(self.levels) - 1], np.ones(len(encoded))])
            values = np.array(self.levels, dtype=object)[marks.argmax(axis=1)]
        else:
            values = cells[:, 0]
        return values if self.gap is None else np.where(encoded[:, self.gap], np.nan, values)


@frozen
class Decoded:
    """A pandas frame like the source: its names and order, text as text, and gaps as gaps."""

    columns: tuple[Original, ...]
    width: int
    """How many encoded columns they have. Any beyond those are a regime's own, and follow."""

    def __call__(self, encoded: Floats) -> Any:
        import pandas

        frame = {column.name: column.cells(encoded) for column in self.columns}
        frame |= {f"(added {n})": cells for n, cells in enumerate(encoded.T[self.width :])}
        return pandas.DataFrame(frame).infer_objects()


@define(eq=False, repr=False)
class Adapter:
    """An estimator of encoded columns and classes 0, 1, ..., with the user's own inside."""

    estimator: Any
    view: Reordered | Decoded
    labels: tuple[Any, ...]
    """Each class as the user wrote it. A numeric target has none."""

    standardises: bool = False
    mean: Floats | float = 0.0
    scale: Floats | float = 1.0

    def fit(self, X: Floats, y: NDArray[Any]) -> "Adapter":
        if self.standardises:
            self.mean, self.scale = as_features(X).moments
        with self._blamed():
            self.estimator.fit(self._shown(X), np.array(self.labels)[y] if self.labels else y)
        return self

    def predict(self, X: Floats) -> NDArray[Any]:
        with self._blamed():
            said = np.reshape(self.estimator.predict(self._shown(X)), len(X))
            return self._codes(said) if self.labels else np.asarray_chkfinite(said, np.float64)

    @property
    def predict_proba(self) -> Callable[[Floats], Floats]:
        """A property, so that the adapter lacks it if the estimator does."""
        method = self.estimator.predict_proba
        return self._blamed()(lambda X: np.asarray_chkfinite(method(self._shown(X)), np.float64))

    @property
    def classes_(self) -> Ints:
        with self._blamed():
            return self._codes(self.estimator.classes_)

    def get_params(self) -> dict[str, Any]:
        return {"estimator": self.estimator}

    def __sklearn_clone__(self) -> "Adapter":
        return evolve(self, estimator=unfitted(self.estimator))

    def __repr__(self) -> str:
        return spelled(self.estimator)

    def _shown(self, encoded: Floats) -> Any:
        return self.view((encoded - self.mean) / self.scale)

    def _codes(self, said: NDArray[Any]) -> Ints:
        codes = {label: code for code, label in enumerate(self.labels)}
        distinct, places = np.unique(said, return_inverse=True)
        for label in {*distinct.tolist()} - codes.keys():
            raise ValueError(f"it predicts {label!r}, and the classes are {[*self.labels]}")
        return np.array([codes[label] for label in distinct.tolist()], np.int64)[places]

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # It is the user's code, which may raise anything.
            raise _refusal(self.estimator, str(error).strip().partition("\n")[0]) from error


def adapt(learner: Any, table: Table, encoder: Encoder, *, standardise: bool = False) -> Any:
    """The learner, ready for this encoder's columns and the table's classes. Ours are so already.

    An estimator that singles columns out gets them as they were, and so is never standardised.
    """
    if not isinstance(learner, Estimator):
        return learner
    labels = _as_written(table.classes)
    originals = {original.name: original for original in _originals(encoder)}
    names = table.source_columns or [column.name for column in table.columns]
    kept = [originals[name] for name in names if name in originals]
    if choices := [*_column_choices(learner)]:
        for choice in choices:
            _check_choice(learner, choice, [name for name in names if name not in originals])
        return Adapter(learner, Decoded((*kept,), encoder.starts[-1]), labels)
    if any(map(_is_own_code, parts(learner))):  # It may count columns, so none may move up.
        places = [originals[name].start if name in originals else None for name in names]
    else:
        places = [original.start for original in kept]
    return Adapter(learner, Reordered((*places,)), labels, standardise)


def _as_written(words: Sequence[str]) -> tuple[Any, ...]:
    """Classes or levels as the whole numbers or truth values that they all spell, or as text."""
    if all(re.fullmatch("0|-?[1-9][0-9]{0,17}", word) for word in words):
        return (*map(int, words),)
    if all(word.lower() in ("true", "false") for word in words):
        return tuple(word.lower() == "true" for word in words)
    return (*words,)


def _originals(encoder: Encoder) -> Iterator[Original]:
    spans = pairwise(encoder.starts)
    for column, rule, (start, end) in zip(encoder.columns, encoder.rules, spans, strict=True):
        if column.kind == "text":  # An estimator gets its score, as an added column.
            continue
        levels = []
        if rule.levels is not None:
            written = _as_written(column.levels)
            unmarked = [level for code, level in enumerate(written) if code not in rule.levels]
            levels = [written[code] for code in rule.levels]
            levels.append(unmarked[0] if len(unmarked) == 1 else OTHER_LEVEL)
        yield Original(column.name, start, (*levels,), end - 1 if rule.flags_gaps else None)


def _column_choices(estimator: Estimator) -> Iterator[Any]:
    """Whatever in its parameters says which columns are meant."""
    for part in parts(estimator):
        if hasattr(part, "transformers") and hasattr(part, "remainder"):
            yield from (columns for _, _, columns in part.transformers)
        for name in ABOUT_COLUMNS:
            if not isinstance(choice := getattr(part, name, None), str | None):
                yield choice


def _check_choice(estimator: Estimator, choice: Any, left_out: Sequence[str]) -> None:
    if hasattr(choice, "dtype_include"):
        _check_types(estimator, choice)
    elif left_out:
        chosen = [choice] if isinstance(choice, str | int | slice) or callable(choice) else choice
        if not all(isinstance(column, str) and column not in left_out for column in chosen):
            raise _refusal(
                estimator,
                f"the column {quoted(left_out[0])} was left out or is free text, so the rest must "
                "be chosen by name; or hold it in with keep=, or remove it with drop=",
            )


def _check_types(estimator: Estimator, selector: Callable[[Any], list[str]]) -> None:
    """All numbers arrive as floats and all levels as text, so a finer choice would be misread."""
    import pandas

    kinds = {"int": [0], "float": [0.5], "text": ["a"], "category": pandas.Categorical(["a"])}
    chosen = {*selector(pandas.DataFrame(kinds))}
    if len(chosen & {"int", "float"}) == 1 or chosen & {"text", "category"} == {"category"}:
        raise _refusal(estimator, "columns can be chosen by type only as numbers or as text")


def _is_own_code(part: Any) -> bool:
    is_code = callable(part) or hasattr(part, "fit")
    return is_code and not str(getattr(part, "__module__", "")).startswith(("sklearn.", "numpy"))


def _refusal(estimator: Estimator, cause: str) -> InputError:
    return InputError(plain(f"{spelled(estimator)} cannot be used on this table: {cause}"))
