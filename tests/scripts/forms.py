"""Small scripts, one for each form that an analysis takes, kept in forms/*.txt.

A script starts at a line `=== name`, and gets the imports and helpers that it names. A comment
`# leak: LAW` marks a line that must be reported, and `# unchecked: WORDS` a reason to be given.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

LAWS = {
    "fitted": "script_fits_only_on_train_rows",
    "others": "script_treats_held_out_rows_one_by_one",
    "overlap": "script_scores_only_unseen_rows",
    "choice": "script_chooses_without_held_out_scores",
}

_IMPORTS = {
    "sklearn.cluster": "KMeans",
    "sklearn.compose": "make_column_transformer",
    "sklearn.datasets": "load_breast_cancer load_diabetes load_iris make_classification",
    "sklearn.decomposition": "PCA",
    "sklearn.ensemble": "RandomForestClassifier",
    "sklearn.feature_extraction.text": "CountVectorizer TfidfVectorizer",
    "sklearn.feature_selection": "SelectKBest RFE",
    "sklearn.impute": "SimpleImputer",
    "sklearn.linear_model": "LogisticRegression Ridge",
    "sklearn.metrics": "accuracy_score classification_report mean_squared_error roc_auc_score",
    "sklearn.model_selection": "GridSearchCV GroupShuffleSplit KFold LeaveOneOut StratifiedKFold "
    "TimeSeriesSplit cross_val_predict cross_val_score train_test_split",
    "sklearn.naive_bayes": "GaussianNB",
    "sklearn.neighbors": "KNeighborsClassifier",
    "sklearn.pipeline": "make_pipeline",
    "sklearn.preprocessing": "FunctionTransformer LabelEncoder MinMaxScaler Normalizer "
    "OneHotEncoder PolynomialFeatures StandardScaler TargetEncoder",
    "sklearn.tree": "DecisionTreeClassifier",
    "sklearn.utils": "resample shuffle",
    "imblearn.over_sampling": "RandomOverSampler SMOTE",
}
_MODULES = {"np": "numpy", "pd": "pandas", "pl": "polars", "plt": "matplotlib.pyplot"}
_MODULES |= {"xgb": "xgboost", "lgb": "lightgbm", "joblib": "joblib"}

_SHORTHAND = {
    "READ": 'df = pd.read_csv("people.csv")\nnumbers = ["income", "score", "visits"]',
    "TAKE": 'X, y = df[numbers], df["left"]',
    "SPLIT": "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)",
    "SCORE": "model = GaussianNB().fit(X_train, y_train)\n"
    "print(accuracy_score(y_test, model.predict(X_test)))",
}


def _spelled_out(text):
    text = re.sub(rf"^({'|'.join(_SHORTHAND)})$", lambda m: _SHORTHAND[m[1]], text, flags=re.M)
    words = set(re.findall(r"\w+", text))
    imports = [f"import {module} as {name}" for name, module in _MODULES.items() if name in words]
    for module, names in _IMPORTS.items():
        imports += [f"from {module} import {name}" for name in names.split() if name in words]
    return "\n".join([*imports, text])


def _read(file):
    _, *parts = re.split(r"^=== (\w+)\n", file.read_text(), flags=re.M)
    return {name: _spelled_out(text) for name, text in zip(parts[::2], parts[1::2], strict=True)}


LEAKY, SOUND, UNSETTLED = (
    _read(Path(__file__).parent / "forms" / f"{name}.txt")
    for name in ("leaky", "sound", "unsettled")
)
FORMS = LEAKY | SOUND | UNSETTLED


def needs_peers(name):
    """Whether it imports a library that only the `peers` extra installs."""
    return bool(re.search("xgboost|imblearn", FORMS[name]))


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
    np.savetxt(folder / "people.txt", people[["income", "score", "visits", "left"]])


def write(name, folder):
    write_data(folder)
    file = folder / f"{name}.py"
    file.write_text(FORMS[name])
    return file


def mistakes(name, findings):
    """How the findings differ from what the script's comments ask for."""
    text, found = FORMS[name], {law: getattr(findings, law) for law in LAWS}
    for number, line in enumerate(text.split("\n"), 1):
        for law in re.findall(r"# leak: (\w+)", line):
            if number not in [leak.place.line for leak in found[law].leaks]:
                yield f"{law} misses line {number}: {found[law]!r}"
    reason = "".join(re.findall(r"# unchecked: (.*)", text))
    if reason and not any(reason in finding.doubt for finding in found.values()):
        yield f"no doubt says {reason!r}: {findings!r}"
    for law, finding in found.items():
        if (name not in LEAKY and finding.leaks) or (name in SOUND and finding.doubt):
            yield f"{law} does not hold: {finding!r}"
