"""The kind `learner`: a classifier or a regressor with scikit-learn's `fit` and `predict`."""

from typing import Any, Self

from attrs import field
from numpy.typing import NDArray

from labelspec.fields import Floats, by_value, floats
from labelspec.kind import Kind
from labelspec.kinds.cases import has_method, new_instance, seed_global_generators
from labelspec.kinds.forms import Form, TableCase, vector
from labelspec.kinds.needs import TABLE_NEEDS
from labelspec.records import record


@record
class LearnerCase(TableCase[list[Any]]):
    """A table to fit, and rows to predict. The answer is a new learner's predictions."""

    X: Floats = field(converter=floats, eq=by_value)
    """The rows to fit."""

    y: NDArray[Any] = field(converter=vector, eq=by_value)
    """Their classes, of which some may be missing; or, for a regressor, numbers as floats."""

    X_new: Floats = field(converter=floats, eq=by_value)
    """The rows to predict."""

    has_shares: bool = field(default=False, kw_only=True)
    """Whether the subject has `predict_proba`."""

    form: Form = field(default=Form(), kw_only=True)

    @property
    def known(self) -> NDArray[Any]:
        return self.y

    def clamped(self) -> Self | None:
        return self if len(self.X) >= 2 and len(self.X_new) else None

    def named_arguments(self) -> dict[str, Any]:
        table = self.form.table
        return {"X": table(self.X), "y": self.form.target(self.y), "X_new": table(self.X_new)}

    def apply(self, subject: Any, arguments: list[Any]) -> list[Any]:
        X, y, X_new = arguments
        learner = new_instance(subject)
        learner.fit(X, y)
        return self.form.predictions(learner.predict(X_new), len(self.X_new))

    def fit(self, learner: Any) -> Any:
        """Fit the learner in place, and return it."""
        seed_global_generators(0)
        learner.fit(self.form.table(self.X), self.form.target(self.y))
        return learner

    def predict(self, learner: Any, X: Floats | None = None, method: str = "predict") -> list[Any]:
        """A fitted learner's predictions for these rows, or for `X_new`."""
        X = self.X_new if X is None else X
        seed_global_generators(0)
        return self.form.predictions(getattr(learner, method)(self.form.table(X)), len(X))


def _interface(subject: Any) -> None:
    has_method(subject, "fit", "X", "y")
    if "predict" not in dir(subject) + dir(
        type(subject)
    ):  # A stacking model has none until fitted.
        subject.predict  # noqa: B018


LEARNER = Kind(
    "learner",
    "An object or class with scikit-learn's `fit` and `predict`.",
    interface=_interface,
    needs=TABLE_NEEDS,
)
