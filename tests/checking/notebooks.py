"""Pipelines as data scientists write them. Each is sound, or marked with a law that it must break.

`python -m checking.measure` runs them all. The default tests do not.
"""

import subprocess
import sys

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as with_resampling
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from faulty.pipeline import UNPAID, UNSPLIT, sample

GROUPS, AHEAD = "pipeline_keeps_groups_apart", "pipeline_never_looks_ahead"
NOTEBOOKS = []


def breaks(law, **options):
    def register(subject):
        NOTEBOOKS.append((subject, law, options))
        return subject

    return register


def sound(**options):
    return breaks(None, **options)


def customers(rows=500):
    rng = np.random.default_rng(0)
    customer = rng.integers(70, size=rows)
    age, plan = rng.normal(45, 12, 70)[customer].round(), rng.choice(["basic", "plus", "max"], rows)
    spend, is_sore = rng.lognormal(3, 0.6, rows).round(2), rng.random(rows) < 0.3
    risk = (45 - age) / 12 + (plan == "basic") + is_sore - np.log(spend) + rng.normal(size=rows)
    words = rng.choice(["call", "bill", "router", "moved", "late", "fine", "speed"], (rows, 4))
    return pd.DataFrame(
        {
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows) // 2, "D"),
            "customer": [f"C{number:03}" for number in customer],
            "age": np.where(rng.random(rows) < 0.15, np.nan, age),
            "plan": np.where(rng.random(rows) < 0.05, None, plan),
            "spend": spend,
            "note": [
                " ".join(row) + " angry" * sore
                for row, sore in zip(words, is_sore.tolist(), strict=True)
            ],
            "left": np.where(risk > -1.5, "yes", "no"),
        }
    )


OWN = {"data": customers(), "target": "left"}


def scaled(*steps):
    return make_pipeline(StandardScaler(), *steps or [LogisticRegression()])


def boosted(seed=0):
    return LGBMClassifier(n_estimators=10, random_state=seed, verbose=-1)


def fitted(model, X, y, train):
    return model.fit(X[train], y[train])


@sound()
def fills_from_train(X, y, held_out):
    return fitted(make_pipeline(SimpleImputer(), scaled()), X, y, ~held_out).predict(X[held_out])


@breaks(UNSPLIT)
def fills_from_all_rows(X, y, held_out, budget, seed):
    X, bought = SimpleImputer().fit_transform(X), sample(held_out, budget, seed)
    return bought, fitted(scaled(), X, y, bought).predict(X)


@breaks(UNSPLIT)
def fills_a_frame_with_its_median(X, y, held_out):
    X = X.fillna(X.median())
    return fitted(DecisionTreeClassifier(random_state=0), X, y, ~held_out).predict(X[held_out])


@breaks(UNPAID)
def fills_by_class(X, y, held_out):
    X = pd.DataFrame(X)
    X = X.fillna(X.groupby(np.asarray(y)).transform("mean"))
    return fitted(scaled(), X, y, ~held_out).predict(X[held_out])


@sound()
def boosts(X, y, held_out, budget, seed):
    bought = sample(held_out, budget, seed)
    return bought, fitted(boosted(seed), X, y, bought).predict(X)


@breaks(UNPAID)
def hands_y_to_lightgbm(X, y, held_out, budget, seed):
    return boosts(np.column_stack([X, y]), y, held_out, budget, seed)


@breaks(UNPAID)
def stops_early_on_held_out_rows(X, y, held_out, seed):
    model = XGBClassifier(n_estimators=20, max_depth=3, early_stopping_rounds=3, random_state=seed)
    model.fit(X[~held_out], y[~held_out], eval_set=[(X[held_out], y[held_out])], verbose=False)
    return model.predict_proba(X[held_out])


@sound()
def gives_xgboosts_probabilities(X, y, held_out, random_state=0):
    model = XGBClassifier(n_estimators=5, max_depth=3, random_state=random_state)
    return fitted(model, X, y, ~held_out).predict_proba(X[held_out])


@sound()
def oversamples_after_the_split(X, y, held_out, budget, seed):
    bought = sample(held_out, budget, seed)
    model = with_resampling(StandardScaler(), SMOTE(random_state=seed), LogisticRegression())
    return bought, fitted(model, X, y, bought).predict(X)


@sound()
def oversamples_to_a_ratio(X, y, held_out, seed):
    more = SMOTE(sampling_strategy=0.5, random_state=seed).fit_resample(X[~held_out], y[~held_out])
    return scaled().fit(*more).predict_proba(X[held_out])[:, 1]


@breaks(UNPAID)
def oversamples_before_the_split(X, y, held_out, seed):
    more_X, more_y = SMOTE(random_state=seed).fit_resample(X, y)
    train = np.r_[~held_out, np.ones(len(more_y) - len(y), dtype=bool)]
    return fitted(scaled(), more_X, more_y, train).predict(X[held_out])


@sound()
def searches_within_train(X, y, held_out):
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [3, 15]}, cv=2)
    return fitted(search, X, y, ~held_out).predict(X)


@breaks(UNPAID)
def picks_its_threshold_on_held_out_rows(X, y, held_out):
    scores = fitted(scaled(), X, y, ~held_out).predict_proba(X[held_out])[:, 1]
    return scores > max([0.3, 0.5, 0.7], key=lambda cut: f1_score(y[held_out], scores > cut))


@breaks(UNPAID)
def selects_columns_before_the_split(X, y, held_out):
    return fills_from_train(SelectKBest(k=3).fit_transform(X, y), y, held_out)


@breaks(UNSPLIT)
def projects_before_the_split(X, y, held_out):
    return fills_from_train(PCA(3).fit_transform(X), y, held_out)


@sound()
def projects_to_ten_columns(X, y, held_out):
    return fitted(scaled(PCA(10), LinearSVC()), X, y, ~held_out).decision_function(X)


@breaks(UNSPLIT)
def scales_the_held_out_rows_afresh(X, y, held_out):
    model = LogisticRegression().fit(StandardScaler().fit_transform(X[~held_out]), y[~held_out])
    return model.predict(StandardScaler().fit_transform(X[held_out]))


@breaks(UNSPLIT)
def clips_at_the_quantiles_of_all_rows(X, y, held_out):
    return fills_from_train(np.clip(X, *np.quantile(X, [0.05, 0.95], axis=0)), y, held_out)


@sound()
def grows_a_forest_on_two_threads(X, y, held_out, seed):
    forest = RandomForestClassifier(3, n_jobs=2, min_samples_leaf=3, random_state=seed)
    return fitted(forest, np.log1p(X), y, ~held_out).predict_proba(np.log1p(X))


@sound()
def logs_through_a_subprocess(X, y, held_out):
    subprocess.run(["echo", "fitting"], stdout=sys.stdout, check=True)
    return fills_from_train(X, y, held_out)


@sound()
def regresses_on_the_logarithm(X, y, held_out):
    return np.exp(fitted(scaled(Ridge()), X, np.log(y), ~held_out).predict(X[held_out]))


@sound()
def rounds_its_counts(X, y, held_out):
    return fitted(Ridge(), X, y, ~held_out).predict(X).round().astype(int)


@breaks(UNPAID)
def drops_outliers_by_all_targets(X, y, held_out):
    model = LGBMRegressor(n_estimators=10, verbose=-1)
    return fitted(model, X, y, ~held_out & (y <= np.quantile(y, 0.95))).predict(X[held_out])


@sound()
def drops_held_out_customers(X, y, held_out, budget, seed, groups):
    bought = sample(np.isin(groups, groups[held_out]), budget, seed)
    return bought, fitted(scaled(), X, y, bought).predict(X)


@breaks(GROUPS)
def keeps_held_out_customers(X, y, held_out, groups):
    return fills_from_train(X, y, held_out)


@breaks(GROUPS)
def boosts_on_held_out_customers(X, y, held_out, budget, seed, groups=None):
    return boosts(X, y, held_out, budget, seed)


@sound()
def adds_yesterday(X, y, held_out, time):
    frame = pd.DataFrame(X).assign(y=y).set_axis(time).sort_index()
    past = [frame.shift(1), frame.shift(1).rolling(7, min_periods=1).mean()]
    return fills_from_train(np.column_stack([X, *past]), y, held_out)


@sound()
def adds_each_customers_last_visit(X, y, held_out, groups, time):
    last = pd.DataFrame(X).assign(y=y).groupby(groups).shift(1)
    return fills_from_train(np.column_stack([X, last]), y, held_out)


@breaks(AHEAD)
def adds_tomorrow(X, y, held_out, budget, seed, time):
    return boosts(np.column_stack([X, pd.Series(X[:, 0]).shift(-1)]), y, held_out, budget, seed)


@breaks(AHEAD)
def smooths_with_a_centred_window(X, y, held_out, time):
    smooth = pd.DataFrame(X).rolling(3, center=True, min_periods=1).mean()
    return fills_from_train(smooth.to_numpy(), y, held_out)


@breaks(AHEAD)
def fills_backwards(X, y, held_out, time):
    return fills_from_train(pd.DataFrame(X).bfill().to_numpy(), y, held_out)


@breaks("pipeline_predicts_known_classes")
def predicts_signs(X, y, held_out):
    return np.sign(fitted(scaled(), X, y, ~held_out).decision_function(X))


@breaks("pipeline_gives_valid_scores")
def adds_two_models_shares(X, y, held_out):
    models = scaled(), KNeighborsClassifier()
    return sum(fitted(model, X, y, ~held_out).predict_proba(X[held_out]) for model in models)


def by_column():
    return make_pipeline(
        make_column_transformer(
            (make_pipeline(SimpleImputer(), StandardScaler()), ["age", "spend"]),
            (OneHotEncoder(), ["plan"]),
        ),
        LogisticRegression(),
    )


@sound(**OWN)
def treats_each_column_by_name(X, y, held_out):
    return fitted(by_column(), X, y, ~held_out).predict(X[held_out])


@sound(**OWN)
def makes_dummies_before_the_split(X, y, held_out, seed):
    X = pd.get_dummies(X[["age", "plan", "spend"]]).fillna(-1)
    tree = DecisionTreeClassifier(max_features=2, max_depth=4, random_state=seed)
    return fitted(tree, X, y.map({"no": 0, "yes": 1}), ~held_out).predict(X[held_out])


@breaks(UNSPLIT, **OWN)
def fills_the_age_from_all_rows(X, y, held_out):
    return treats_each_column_by_name(X.fillna({"age": X["age"].mean()}), y, held_out)


@breaks(UNPAID, **OWN)
def encodes_customers_by_their_target(X, y, held_out):
    rate = pd.Series(y == "yes").groupby(X["customer"]).transform("mean")
    return treats_each_column_by_name(X.assign(spend=rate), y == "yes", held_out)


@breaks(UNSPLIT, **OWN)
def counts_plans_over_all_rows(X, y, held_out):
    X = np.column_stack([X["spend"], X["plan"].map(X["plan"].value_counts()).fillna(0)])
    return fitted(scaled(), X, y, ~held_out).predict_proba(X[held_out])


@breaks(UNSPLIT, **OWN)
def weighs_words_over_all_rows(X, y, held_out):
    words = TfidfVectorizer().fit_transform(X["note"])
    return fitted(LogisticRegression(C=10), words, y, ~held_out).predict(words[held_out])


@sound(**OWN)
def drops_customers_by_name(X, y, held_out):
    train = ~X["customer"].isin(X.loc[held_out, "customer"])
    return fitted(boosted(), X[["age", "spend"]], y, train).predict_proba(X[["age", "spend"]])


@breaks(GROUPS, **OWN, group="customer")
def ignores_the_named_customers(X, y, held_out):
    return treats_each_column_by_name(X, y, held_out)


@sound(**OWN, time="day")
def adds_the_last_spend_by_date(X, y, held_out):
    last = X.sort_values("day", kind="stable").groupby("customer")["spend"].shift(1)
    X = np.column_stack([X["spend"], last, X["day"].dt.dayofweek])
    return fills_from_train(X, y, held_out)


@sound(data=customers(4000).drop(columns="left"), target="spend")
def needs_a_thousand_rows(X, y, held_out):
    model = LGBMRegressor(n_estimators=3, min_child_samples=300, verbose=-1)
    return fitted(model, X[["age"]], y, ~held_out).predict(X.loc[held_out, ["age"]])
