"""Probe which form and size of table a subject takes, and what type its predictions have."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from attrs import Factory, define, evolve

from labelcheck.inputs.generator import TYPICAL_NUMBER, TableGenerator
from labelcheck.inputs.table import InputTable
from labelspec.escaping import plain
from labelspec.fields import InputError
from labelspec.kinds.cases import Malformed
from labelspec.kinds.forms import Gives
from labelspec.law import UnmetCondition
from labelspec.probes.calls import is_varied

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


@define
class InputProbe:
    """Calls a subject on tables of each form and size in turn."""

    ask: Ask

    make: Callable[[InputTable, np.random.Generator], Any]
    """Makes a case of a typical table."""

    predicted: Callable[[Any, Any], list[Any]] | None = None
    """The predictions in a case's answer. A table is too small if they are all the same."""

    is_faulty: Callable[[Any, Any], bool] = lambda case, answer: False
    """Whether an answer breaks a law as it is, so that no larger table need be tried."""

    errors: list[BaseException] = Factory(list)

    def best(
        self, sizes: Iterable[Sequence[TableGenerator]]
    ) -> tuple[TableGenerator, list[Exchange]] | None:
        """The first generator whose tables all get varied answers, or else the closest to that."""
        best, best_score, answered = None, 0, None
        for generators in sizes:
            scores = [0] * len(generators)
            for place in answered or range(len(generators)):
                exchanges = self.exchanges(generators[place])
                scores[place] = len(exchanges) + sum(map(self._is_informative, exchanges))
                if scores[place] > best_score:
                    best, best_score = (generators[place], exchanges), scores[place]
                if best_score == 2 * CASES_SHOWN:
                    return best
            if best_score == 2 * CASES_SHOWN - 1 or (best and generators[0].rows >= ENOUGH_ROWS):
                break
            answered = [place for place, score in enumerate(scores) if score] or answered
        return best

    def exchanges(self, generator: TableGenerator) -> list[Exchange]:
        exchanges, failed, rng = [], 0, np.random.default_rng(0)
        for _ in range(DRAWS):
            case = self.make(generator.typical(rng), rng)
            try:
                exchanges.append((case, self.ask(case)))
            except UnmetCondition:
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
        """Raise if the subject failed on every form for want of another, and not by a fault."""
        if self.errors and is_unsupported(self.errors[0]):
            error = next((one for one in self.errors if isinstance(one, Malformed)), self.errors[0])
            hint = "" if isinstance(error, Malformed) else " If it needs your table, give --data."
            told = f"{type(error).__name__}: {error}"
            raise InputError(f"the subject answered no case ({plain(told)}). {description}{hint}")

    def with_output_type(
        self, generator: TableGenerator, exchanges: list[Exchange]
    ) -> TableGenerator:
        """The generator with `form.gives` set, and a numeric target if the subject regresses."""
        gives = self._gives(exchanges)
        if generator.shares and not generator.own and gives != "shares":
            numeric = evolve(generator, shares=())
            if self._regresses(self.exchanges(numeric), gives):
                generator, gives = numeric, "scores"
        return evolve(generator, form=evolve(generator.form, gives=gives))

    def _values(self, exchange: Exchange) -> list[Any]:
        return self.predicted(*exchange) if self.predicted else []

    def _is_informative(self, exchange: Exchange) -> bool:
        return not self.predicted or is_varied(self._values(exchange)) or self.is_faulty(*exchange)

    def _gives(self, exchanges: list[Exchange]) -> Gives:
        y, values = exchanges[0][0].y, [one for pair in exchanges for one in self._values(pair)]
        if y.dtype.kind == "f":
            return "scores"
        if rows := [value for value in values if isinstance(value, list)]:
            return "scores" if any(cell < 0 for row in rows for cell in row) else "shares"
        is_fraction = any(isinstance(value, float) and value % 1 > 0 for value in values)
        return "scores" if is_fraction or len({*values}) > MOST_CLASSES + y.max() else "classes"

    def _regresses(self, exchanges: list[Exchange], gives: Gives) -> bool:
        """Whether it predicts numbers like the targets, which may be rounded to integers."""
        if len(exchanges) < CASES_SHOWN:
            return False
        y, values = exchanges[0][0].y, np.array(self._values(exchanges[0]))
        if values.ndim > 1 or not np.median(abs(values)) > TYPICAL_NUMBER / 10:
            return False
        rounds = values.dtype.kind == "i" and np.median(abs(values[:, None] - y).min(axis=1)) > 1
        return gives == "scores" or bool(rounds)
