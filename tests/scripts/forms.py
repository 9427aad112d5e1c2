"""Small scripts, one for each form that an analysis takes, kept in forms/*.txt.

A script starts at a line `=== name`, and gets the imports and helpers that it names. A comment
`# leak: LAW` marks a line that must be reported, `# unchecked: WORDS` a reason to be given, and
`# options: budget=20` what is declared. `LAW|LAW` takes either, and `any` any line and law.
In twins.txt, a line after `-` is only in the leaky script, and one after `+` only in the sound one.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from labelspec.law import UnmetCondition, Violation
from labelspec.laws.outside import script as script_laws

LAWS = {
    "fitted": "script_fits_only_on_train_rows",
    "others": "script_treats_held_out_rows_one_by_one",
    "own": "script_predicts_without_own_or_later_labels",
    "new": "script_holds_out_new_rows",
    "bought": "script_uses_only_bought_labels",
    "budget": "script_keeps_to_its_budget",
    "overlap": "script_scores_only_unseen_rows",
    "choice": "script_chooses_without_held_out_scores",
}

_IMPORTS = {
    "sklearn.cluster": "KMeans",
    "sklearn.compose": "make_column_transformer",
    "sklearn.datasets": "load_breast_cancer load_diabetes load_iris make_classification",
    "sklearn.decomposition": "PCA",
    "sklearn.ensemble": "GradientBoostingClassifier IsolationForest RandomForestClassifier",
    "sklearn.feature_extraction": "DictVectorizer",
    "sklearn.feature_extraction.text": "CountVectorizer TfidfVectorizer",
    "sklearn.feature_selection": "SelectKBest RFE",
    "sklearn.impute": "SimpleImputer",
    "sklearn.linear_model": "LogisticRegression Ridge SGDClassifier",
    "sklearn.metrics": "accuracy_score classification_report mean_squared_error roc_auc_score "
    "adjusted_rand_score f1_score roc_curve",
    "sklearn.model_selection": "GridSearchCV GroupShuffleSplit KFold LeaveOneOut StratifiedKFold "
    "GroupKFold TimeSeriesSplit cross_val_predict cross_val_score train_test_split",
    "sklearn.naive_bayes": "GaussianNB",
    "sklearn.neighbors": "KNeighborsClassifier KNeighborsRegressor",
    "sklearn.pipeline": "make_pipeline",
    "sklearn.preprocessing": "FunctionTransformer LabelEncoder MinMaxScaler Normalizer "
    "OneHotEncoder PolynomialFeatures StandardScaler TargetEncoder",
    "sklearn.tree": "DecisionTreeClassifier",
    "sklearn.utils": "resample shuffle",
    "imblearn.over_sampling": "RandomOverSampler SMOTE",
}
_MODULES = {"np": "numpy", "pd": "pandas", "pl": "polars", "plt": "matplotlib.pyplot"}
_MODULES |= {"xgb": "xgboost", "lgb": "lightgbm", "sm": "statsmodels.api"}
_MODULES |= {"smf": "statsmodels.formula.api"}
_MODULES |= {name: name for name in ["joblib", "catboost", "optuna", "torch", "keras"]}

_SHORTHAND = {
    "READ": 'df = pd.read_csv("people.csv")\nnumbers = ["income", "score", "visits"]',
    "TAKE": 'X, y = df[numbers], df["left"]',
    "SPLIT": "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)",
    "SCORE": "model = GaussianNB().fit(X_train, y_train)\n"
    "print(accuracy_score(y_test, model.predict(X_test)))",
    "VALIDATE": "X_train, X_valid, y_train, y_valid = train_test_split(X_train, y_train)",
    "SERIES": 'df = pd.read_csv("series.csv", parse_dates=["day"])',
    "FORECAST": """df = df.dropna(subset="clue")
train, test = df[:220], df[220:]
model = Ridge().fit(train[["clue"]], train["sales"])
print(mean_squared_error(test["sales"], model.predict(test[["clue"]])))""",
    "POOL": """X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)""",
    "LOOP": """for _ in range(8):
    model = GaussianNB().fit(X_train[bought], y_train[bought])
    doubt = model.predict_proba(X_train).min(axis=1)
    doubt[bought] = -1
    bought.append(doubt.argmax())""",
    "NETWORK": """network, loss = torch.nn.Linear(3, 1), torch.nn.BCEWithLogitsLoss()
optimizer = torch.optim.Adam(network.parameters(), 0.3)
def tensor(values):
    return torch.tensor(np.asarray(values), dtype=torch.float32)
def step(features, labels):
    optimizer.zero_grad()
    loss(network(features).squeeze(1), labels).backward()
    optimizer.step()""",
}


def _spelled_out(text):
    text = re.sub(rf"^({'|'.join(_SHORTHAND)})$", lambda m: _SHORTHAND[m[1]], text, flags=re.M)
    words = set(re.findall(r"\w+", text))
    imports = [f"import {module} as {name}" for name, module in _MODULES.items() if name in words]
    for module, names in _IMPORTS.items():
        imports += [f"from {module} import {name}" for name in names.split() if name in words]
    return "\n".join([*imports, text])


def twin(text, is_mended):
    """The leaky or the sound version of a script whose lines are marked `-` and `+`."""
    kept, dropped = "+-" if is_mended else "-+"
    lines = text.split("\n")
    return "\n".join(line.removeprefix(kept) for line in lines if not line.startswith(dropped))


def _read(name, is_mended=False):
    text = twin((Path(__file__).parent / "forms" / f"{name}.txt").read_text(), is_mended)
    _, *parts = re.split(r"^=== (\w+)\n", text, flags=re.M)
    names = [name + "_mended" * is_mended for name in parts[::2]]
    return dict(zip(names, map(_spelled_out, parts[1::2]), strict=True))


LEAKY, SOUND = _read("leaky") | _read("twins"), _read("sound") | _read("twins", is_mended=True)
UNSETTLED = _read("unsettled")
FORMS = LEAKY | SOUND | UNSETTLED


def peers_of(name):
    """The libraries that it imports, of those that only the `peers` extra installs."""
    peers = "xgboost|imblearn|statsmodels|catboost|optuna|torch|keras"
    return set(re.findall(rf"(?m)^(?:import|from) ({peers})", FORMS[name]))


def write_data(folder):
    rng, rows = np.random.default_rng(0), 300
    score, income = rng.normal(50, 10, rows).round(2), rng.lognormal(10, 0.5, rows).round()
    left = (score + income / 4000 + rng.normal(0, 8, rows) > 63).astype(int)
    words = np.array(["late", "rude", "dear", "slow", "fine", "kind", "cheap", "quick", "near"])
    people = pd.DataFrame(
        {
            "id": np.arange(rows),
            "day": pd.date_range("2020-01-01", periods=rows),
            "income": income,
            "score": score,
            "visits": rng.poisson(12, rows),
            "age": np.where(rng.random(rows) < 0.15, np.nan, rng.integers(18, 80, rows)),
            "town": rng.choice(list("ABCDE"), rows),
            "plan": rng.choice(["basic", "plus"], rows),
            "shop": rng.integers(0, 30, rows),
            "note": [" ".join(rng.choice(words[gone : gone + 7], 6)) for gone in 2 * left],
            "left": left,
        }
    )
    people.to_csv(folder / "people.csv", index=False)
    people[:200].to_csv(folder / "train.csv", index=False)
    people[200:].to_csv(folder / "test.csv", index=False)
    pd.concat([people, people[:90]]).drop(columns="id").to_csv(folder / "twice.csv", index=False)
    pd.concat([people] * 3).drop(columns=["id", "day"]).to_csv(folder / "thrice.csv", index=False)
    months = pd.date_range("1990", periods=rows, freq="MS").strftime("%m/%d/%Y")
    people.assign(day=months).to_csv(folder / "monthly.csv", index=False)
    closed = people[["score", "visits", "left"]].assign(account=np.where(left, "closed", "open"))
    closed.to_csv(folder / "closed.csv", index=False)
    np.savetxt(folder / "people.txt", people[["income", "score", "visits", "left"]])

    walks = rng.normal(size=(rows, 3)).cumsum(axis=0).round(2)
    series = pd.DataFrame(walks + 100, columns=["sales", "drift", "wander"])
    rain = np.where(rng.random(rows) < 0.3, np.nan, rng.gamma(2, 2, rows).round(1))
    series.assign(day=people["day"], rain=rain).to_csv(folder / "series.csv", index=False)
    orders = {"day": people["day"].repeat(4), "amount": rng.gamma(5, 9, 4 * rows).round(2)}
    pd.DataFrame(orders).to_csv(folder / "orders.csv", index=False)
    readings = rng.normal(size=(60, 4)).repeat(6, axis=0) + rng.normal(0, 0.15, (360, 4))
    visits = pd.DataFrame(readings.round(3), columns=["pulse", "sugar", "iron", "salt"])
    visits["patient"] = [f"P{number // 6}" for number in range(360)]
    visits.assign(ill=rng.integers(0, 2, 60).repeat(6)).to_csv(folder / "visits.csv", index=False)


def options(name):
    found = re.search("# options: (.*)", FORMS[name])
    return eval(f"dict({found[1] if found else ''})")


def mistakes(name, case):
    """How the laws' verdicts on a case differ from what the script's comments ask for."""
    violations, doubts = {}, {}
    for key, law_name in LAWS.items():
        try:
            if key != "budget" or case.budget is not None:
                getattr(script_laws, law_name)(None, case)
        except UnmetCondition as doubt:
            doubts[key] = str(doubt)
        except Violation as violation:
            violations[key] = str(violation)
    for number, line in enumerate(FORMS[name].split("\n"), 1):
        for keys in re.findall(r"# leak: ([\w|]+)", line):
            named = "".join(violations.get(key, "") for key in keys.split("|"))
            mention = rf"line {number}(:| rests| on changes)|by way of line {number}\b"
            if not (violations if keys == "any" else re.search(mention, named)):
                yield f"{keys} misses line {number}: {violations or doubts or 'all hold'}"
    reason = "".join(re.findall(r"# unchecked: (.*)", FORMS[name]))
    if reason and not any(reason in doubt for doubt in doubts.values()):
        yield f"no doubt says {reason!r}: {doubts}"
    if violations and name not in LEAKY:
        yield f"is violated: {violations}"
    elif doubts and name in SOUND:
        yield f"is unchecked: {doubts}"
