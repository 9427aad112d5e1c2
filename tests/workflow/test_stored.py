"""Models that earlier releases pickled, and the form in which today's are."""

import json
import pickle
import pickletools
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import sklearn
from packaging.version import Version

from labelbudget import load_model
from labelbudget.evaluation import stored
from labelbudget.evaluation.predictor import restore
from labelspec import InputError

STORED = Path(__file__).with_name("stored")
FILES = sorted(STORED.glob("format-*/*.pickle"))


def needs_newer_sklearn(file):
    values = [value for _, value, _ in pickletools.genops(file.read_bytes())]
    words = pairwise(value for value in values if isinstance(value, str))
    made_by = [version for key, version in words if key == "_sklearn_version"]
    return any(Version(version) > Version(sklearn.__version__) for version in made_by)


TOO_NEW = [*filter(needs_newer_sklearn, FILES)]
TODAYS = sorted({*STORED.glob(f"format-{stored.FORMAT}/*.pickle")} - {*TOO_NEW})

# The estimators inside were pickled by whichever scikit-learn was current.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def assert_answers_as_it_did(model, file):
    answers = json.loads(file.with_name("answers.json").read_text())
    rows, then = answers["rows"], answers["models"][file.stem]
    assert str(model) == then["printed"]
    if model.classes:
        assert model.predict(rows).tolist() == then["predicted"]
        np.testing.assert_allclose(model.shares(rows), then["shares"], rtol=1e-12, atol=1e-15)
    else:
        np.testing.assert_allclose(model.predict(rows), then["predicted"], rtol=1e-12)


@pytest.mark.parametrize("file", FILES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_stored_model_answers_as_it_did_and_can_be_pickled_again(file):
    if file in TOO_NEW:
        pytest.skip("its estimator was pickled by a newer scikit-learn")
    model = load_model(file)
    assert_answers_as_it_did(model, file)
    assert_answers_as_it_did(pickle.loads(pickle.dumps(model)), file)


def test_the_first_format_still_takes_a_blank_column_that_had_gaps_in_training():
    rows = json.loads((STORED / "format-1/answers.json").read_text())["rows"]
    model = load_model(STORED / "format-1/two-linear.pickle")
    assert len(model.predict(rows | {"age": [None] * len(rows["age"])})) == len(rows["age"])


def test_every_format_has_fixtures():
    formats = {f"format-{number}" for number in range(1, stored.FORMAT + 1)}
    assert {file.parent.name for file in FILES} == formats


@pytest.mark.skipif(Version(np.__version__).major < 2, reason="NumPy 2 pickled their arrays")
def test_plain_pickle_opens_every_format_from_the_second():
    for file in {*FILES} - {*TOO_NEW, *STORED.glob("format-1/*")}:
        assert_answers_as_it_did(pickle.loads(file.read_bytes()), file)


def test_a_pickle_names_only_one_thing_of_ours():
    for file in TODAYS:
        steps = pickletools.genops(pickle.dumps(load_model(file), protocol=2))
        names = {name for step, name, _ in steps if step.name == "GLOBAL"}
        ours = {name for name in names if name.startswith("label")}
        assert ours == {"labelbudget.evaluation.predictor restore"}


def test_the_stored_view_of_an_estimator_that_names_its_columns_still_opens():
    """No fixture has one, since scikit-learn's transformers do not outlive its releases."""
    home = {"record": "original", "name": "home", "start": 0, "levels": ("own", "rent"), "gap": 1}
    view = stored.rebuilt({"record": "decoded", "columns": (home,), "width": 2})
    frame = view(np.array([[1.0, 0], [0, 0], [0, 1]]))
    assert frame.home.fillna("gap").tolist() == ["own", "rent", "gap"]


def test_a_model_from_a_later_release_says_so():
    with pytest.raises(InputError, match="upgrade"):
        restore(stored.FORMAT + 1, {})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "cannot be opened as a model"),
        (b"age,target\n1,2\n", "cannot be opened as a model"),
        (FILES[0].read_bytes()[:500], "cannot be opened as a model"),
        (pickle.dumps({"model": 1}), "type dict, not a model"),
    ],
    ids=["absent", "empty", "table", "cut short", "other pickle"],
)
def test_a_file_that_is_no_model_is_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_model(tmp_path / "file")
