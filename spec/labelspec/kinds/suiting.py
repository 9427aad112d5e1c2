"""Find by trial the form and size of table that a subject takes, and what it gives."""

import re
import traceback
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from attrs import Factory, define, evolve

from labelspec.escaping import plain
from labelspec.fields import InputError
from labelspec.kinds.cases import Malformed
from labelspec.kinds.forms import Gives
from labelspec.kinds.rows import Rows
from labelspec.kinds.supply import TYPICAL_NUMBER, Supply
from labelspec.law import DoesNotBite

Ask = Callable[[Any], Any]
Exchange = tuple[Any, Any]
"""A case, and the subject's answer to it."""

CASES_SHOWN = 3
"""How many cases of each form a subject is shown."""

DRAWS = 40
"""How many are drawn, at most, to find those that meet its preconditions."""

ENOUGH_ROWS = 6000
"""A subject that answers is offered no more rows than this in the hope of better answers."""

MOST_CLASSES = 20
"""Whole numbers with more values than this, and than `y` has, are scores."""


def library_declined(error: BaseException) -> bool:
    """Whether a library, not the subject, found a table too small or too lopsided for its work."""
    file = traceback.extract_tb(error.__traceback__)[-1].filename
    return isinstance(error, ValueError | RuntimeError) and "-packages" in file


def is_about_form(error: BaseException) -> bool:
    """Whether it is what sound code raises when it is handed other columns than it expects."""
    if isinstance(error, LookupError | AttributeError | TypeError | AssertionError):
        return True
    line = traceback.extract_tb(error.__traceback__)[-1].line
    is_its_own = not line or re.search(r"\braise\b", line)
    return library_declined(error) or (isinstance(error, ValueError) and not is_its_own)


@define
class Suiting:
    ask: Ask

    make: Callable[[Rows, np.random.Generator], Any]
    """Makes a case of a typical table."""

    predicted: Callable[[Any, Any], list[Any]] | None = None
    """The predictions in a case's answer. A table is too small if they are all the same."""

    errors: list[BaseException] = Factory(list)

    def best(self, sizes: Iterable[Sequence[Supply]]) -> tuple[Supply, list[Exchange]] | None:
        """The first supply that suits the subject, or else the one that does best."""
        best, best_marks, answered = None, 0, None
        for supplies in sizes:
            marks = [0] * len(supplies)
            for place in answered or range(len(supplies)):
                exchanges = self.exchanges(supplies[place])
                marks[place] = len(exchanges) + sum(map(self._is_varied, exchanges))
                if marks[place] > best_marks:
                    best, best_marks = (supplies[place], exchanges), marks[place]
                if best_marks == 2 * CASES_SHOWN:
                    return best
            if best_marks == 2 * CASES_SHOWN - 1 or (best and supplies[0].rows >= ENOUGH_ROWS):
                break
            answered = [place for place, mark in enumerate(marks) if mark] or answered
        return best

    def exchanges(self, supply: Supply) -> list[Exchange]:
        exchanges, failed, rng = [], 0, np.random.default_rng(0)
        for _ in range(DRAWS):
            case = self.make(supply.typical(rng), rng)
            try:
                exchanges.append((case, self.ask(case)))
            except DoesNotBite:
                continue
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                self.errors.append(error)
                failed += 1
            if len(exchanges) + failed == CASES_SHOWN or failed == 2:
                break
        return exchanges

    def refuse(self, description: str, is_unsupported: Callable[[BaseException], bool]) -> None:
        """After no form was answered: raise if it is the form, and no fault for a law to report."""
        if self.errors and is_unsupported(self.errors[0]):
            error = next((one for one in self.errors if isinstance(one, Malformed)), self.errors[0])
            hint = "" if isinstance(error, Malformed) else " If it needs your table, give --data."
            told = f"{type(error).__name__}: {error}"
            raise InputError(f"the subject answered no case ({plain(told)}). {description}{hint}")

    def with_its_predictions(self, supply: Supply, exchanges: list[Exchange]) -> Supply:
        """The supply, told what the subject gives, and of numbers if it turns out to regress."""
        gives = self._gives(exchanges)
        if supply.shares and not supply.own and gives != "shares":
            numeric = evolve(supply, shares=())
            if self._regresses(self.exchanges(numeric), gives):
                supply, gives = numeric, "scores"
        return evolve(supply, form=evolve(supply.form, gives=gives))

    def _values(self, exchange: Exchange) -> list[Any]:
        return self.predicted(*exchange) if self.predicted else []

    def _is_varied(self, exchange: Exchange) -> bool:
        return not self.predicted or is_varied(self._values(exchange))

    def _gives(self, exchanges: list[Exchange]) -> Gives:
        y, values = exchanges[0][0].y, [one for pair in exchanges for one in self._values(pair)]
        if y.dtype.kind == "f":
            return "scores"
        if rows := [value for value in values if isinstance(value, list)]:
            return "scores" if any(cell < 0 for row in rows for cell in row) else "shares"
        is_fraction = any(isinstance(value, float) and value % 1 > 0 for value in values)
        return "scores" if is_fraction or len({*values}) > MOST_CLASSES + y.max() else "classes"

    def _regresses(self, exchanges: list[Exchange], gives: Gives) -> bool:
        """Whole numbers come of rounding, and are no classes, if they fall between the targets."""
        if len(exchanges) < CASES_SHOWN:
            return False
        y, values = exchanges[0][0].y, np.array(self._values(exchanges[0]))
        if values.ndim > 1 or not np.median(abs(values)) > TYPICAL_NUMBER / 10:
            return False
        rounds = values.dtype.kind == "i" and np.median(abs(values[:, None] - y).min(axis=1)) > 1
        return gives == "scores" or bool(rounds)


def is_varied(predictions: list[Any]) -> bool:
    return len({*map(repr, predictions)}) > 1
