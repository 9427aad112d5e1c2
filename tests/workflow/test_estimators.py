"""A user's estimator means what it means in scikit-learn, or is refused."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, FunctionTransformer, OneHotEncoder

from labelbudget import evaluate
from labelspec import Dataset, InputError

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "weight": RNG.normal(size=120),
        "home": RNG.choice(["own", "rent", "boat"], 120),
        "age": RNG.normal(40, 9, 120),
        "insured": RNG.random(120) < 0.5,
        "debt": np.where(RNG.random(120) < 0.2, np.nan, RNG.normal(size=120)),
    }
)
RISKY = (FRAME.weight + (FRAME.home == "rent") + RNG.normal(size=120) > 0.5).to_numpy()


def choosing(*steps):
    return make_pipeline(make_column_transformer(*steps), GaussianNB())


def assert_as_in_scikit_learn(estimator, frame=FRAME, labels=RISKY, **options):
    result = evaluate(
        frame.assign(row=range(len(frame))), labels, id="row", techniques=[estimator], folds=2,
        **options,
    )  # fmt: skip
    train = result.table.ids.cast(int).to_numpy()[result.train_rows]
    theirs = clone(estimator).fit(frame.iloc[train], labels[train])
    names = [str(label).lower() for label in theirs.classes_]
    order = [names.index(name) for name in result.model.classes]
    expected = theirs.predict_proba(frame)[:, order]
    np.testing.assert_allclose(result.model.shares(frame), expected, atol=1e-6)
    return result.model


@pytest.mark.parametrize(
    "estimator",
    [
        choosing(("passthrough", [0])),
        choosing(("passthrough", [2, 3])),
        choosing((Binarizer(threshold=45), ["age"])),
        choosing((OneHotEncoder(sparse_output=False), ["home"]), (SimpleImputer(), [-1])),
        choosing((SimpleImputer(), make_column_selector(dtype_include="number"))),
    ],
)
def test_columns_are_the_users_by_position_name_or_type(estimator):
    model = assert_as_in_scikit_learn(estimator)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).shares(FRAME), model.shares(FRAME))


def test_a_constraint_falls_on_the_users_column():
    rising = HistGradientBoostingClassifier(max_iter=2, monotonic_cst=[-1, 0])
    assert_as_in_scikit_learn(rising, FRAME[["weight", "age"]])


def test_code_that_counts_columns_is_not_misled_by_a_category_or_one_left_out():
    third = FunctionTransformer(lambda X: np.asarray(X)[:, [3]].astype(float))
    frame = pd.concat([pd.Series(7, FRAME.index, name="constant"), FRAME], axis=1)
    assert_as_in_scikit_learn(make_pipeline(third, GaussianNB()), frame, standardise=False)


@pytest.mark.parametrize(("first", "second"), [(1, 2), ("bad", "good"), (False, True), (-1, 10)])
@pytest.mark.parametrize("reordered", [False, True])
def test_a_class_weight_falls_on_the_users_class(first, second, reordered):
    weighted = LogisticRegression(class_weight={first: 1000})
    options = {"standardise": False, "positive": first if reordered else None}
    labels = np.where(RISKY, first, second)
    assert_as_in_scikit_learn(weighted, FRAME[["weight", "age"]], labels, **options)


@pytest.mark.parametrize("positive", [0, 1])
def test_a_datasets_classes_keep_their_numbers(positive):
    always = DummyClassifier(strategy="constant", constant=1)
    result = evaluate(Dataset(FRAME[["age"]], RISKY), techniques=[always], positive=positive)
    assert result.test.recall() == positive


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (choosing(("passthrough", [1])), "'constant' was left out"),
        (choosing(("passthrough", ["constant"])), "'constant' was left out"),
        (choosing(("passthrough", ["height"])), "cannot be used"),
        (choosing(("passthrough", make_column_selector(dtype_include="float"))), "by type"),
        (LogisticRegression(class_weight={7: 10}), "class_weight"),
    ],
)
def test_what_cannot_mean_the_same_is_refused(estimator, cause):
    with pytest.raises(InputError, match=cause):
        evaluate({"constant": [7] * len(FRAME), **FRAME}, RISKY, techniques=[estimator])


def test_a_prediction_that_is_no_class_is_refused():
    class Zero:
        def fit(self, X, y):
            self.classes_ = np.unique(y)

        def predict(self, X):
            return np.zeros(len(X), int)

    with pytest.raises(InputError, match=r"it predicts 0, and the classes are \[1, 2\]"):
        evaluate(FRAME, RISKY + 1, techniques=[Zero()])


def test_the_seed_reaches_a_shuffled_cv_and_the_users_own_is_left_alone():
    drawn = []

    class Watched(KFold):
        def split(self, X, y=None, groups=None):
            folds = [*super().split(X)]
            drawn.append(folds[0][1].tolist())
            return folds

    search = GridSearchCV(GaussianNB(), {"var_smoothing": [0.1]}, cv=Watched(2, shuffle=True))
    for _ in range(2):
        evaluate(FRAME, RISKY, techniques=[make_pipeline(search)], folds=2)
    assert drawn[:3] == drawn[3:]
    assert search.cv.random_state is None
