"""Free text as a feature: which columns are text, its vectors, and each command on it."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from attrs import evolve
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from labelbudget import compare, evaluate, next_visits, read_table
from labelbudget.learners.text import ridge
from labelbudget.learners.text.tokens import spellings
from labelbudget.tables import Encoder, free_text
from labelspec import InputError
from labelspec.free_text import FREE_TEXT

ROWS = 300
WORDS = [a + b + c for a in "bdfgk" for b in "aeiou" for c in ("lt", "mp", "nd", "rk", "st", "x")]


def phrases(length, seed=0, words=WORDS, between=" "):
    return [between.join(row) for row in np.random.default_rng(seed).choice(words, (ROWS, length))]


def tickets(seed=0):
    """A fifth are urgent, and say "outage" in their title or their body."""
    rng = np.random.default_rng(seed)
    urgent, in_title = rng.random((2, ROWS)) < [[0.2], [0.5]]
    frame = pd.DataFrame({"title": phrases(4, seed), "body": phrases(12, seed + 1)})
    frame.loc[urgent & in_title, "title"] += " outage"
    frame.loc[urgent & ~in_title, "body"] += " OUTAGE"
    return frame.assign(urgent=np.where(urgent, "yes", "no"))


def half_visited(frame):
    return frame.assign(urgent=frame.urgent.where(frame.index % 2 == 0))


def kind_of(name, cells):
    rng = np.random.default_rng(0)
    columns = {name: cells, "size": rng.normal(size=ROWS), "y": rng.integers(2, size=ROWS)}
    kinds = {column.name: column.kind for column in read_table(columns, target="y").columns}
    return kinds.get(name)


PEOPLE = [name.title() for name in phrases(2)]
TEXTS = {
    "sentences": phrases(9),
    "short phrases": phrases(3),
    "capitals": [text.upper() for text in phrases(9)],
    "title case": [text.title() for text in phrases(7)],
    "chinese": phrases(12, words=[*"我们的订单还没有到请退款客服电话"], between=""),
    "mostly blank": [text if row % 4 == 0 else None for row, text in enumerate(phrases(9))],
    "often repeated": [text if row % 5 < 2 else "no note" for row, text in enumerate(phrases(9))],
}
NOT_TEXTS = {
    "names": PEOPLE,
    "names in lower case": phrases(2),
    "names with titles": [f"{name.replace(' ', ', Mrs. ')} Ann (Eva May)" for name in PEOPLE],
    "lists of names": ["; ".join(f"J {name}" for name in PEOPLE[row::99]) for row in range(ROWS)],
    "addresses": [
        f"{row} {name} Street, Old Town, IL 6{row:04}" for row, name in enumerate(PEOPLE)
    ],
    "emails": [f"{name}@example.org" for name in phrases(2, between=".")],
    "links": [f"https://example.org/{path}" for path in phrases(5, between="/")],
    "codes": [f"AB {row:04} CD" for row in range(ROWS)],
    "a few long answers": [phrases(9)[row % 5] for row in range(ROWS)],
}


@pytest.mark.parametrize("case", TEXTS | NOT_TEXTS)
def test_phrases_are_text_and_ids_and_names_are_not(case):
    assert (kind_of("x", (TEXTS | NOT_TEXTS)[case]) == "text") == (case in TEXTS)


def test_a_heading_settles_a_doubtful_column():
    assert kind_of("full_name", phrases(3)) is None
    assert kind_of("JobTitle", PEOPLE) == "text"


def test_notes_written_after_the_visit_are_left_out():
    frame = half_visited(tickets())
    frame["report"] = pd.Series(phrases(9, seed=5)).where(frame.urgent.notna())
    notes = next_visits(frame, target="urgent", positive="yes").notes
    assert "Left out, filled in for visited rows only: report" in notes


def test_terms_are_words_symbols_and_pairs_in_any_script():
    found = {*spellings(["Café  ﬁne!", "退款", "नमस्ते"]).values()}
    assert found == {"café", "fine", "café fine", "!", "fine!", "退", "款", "退款", "नमस्ते"}
    assert spellings(["CAFÉ"]).keys() == spellings(["cafe\N{COMBINING ACUTE ACCENT}"]).keys()


def test_vectors_and_ridge_agree_with_scikit_learn(monkeypatch):
    monkeypatch.setattr(ridge, "FREE_TEXT", evolve(FREE_TEXT, relief=0))
    table = read_table(tickets().drop(columns="title"), target="urgent")
    texts, train = np.take(table.corpus.texts, table.values[:, 0].astype(int)), np.arange(200)
    ours = Encoder.fit(table, train).encode(table).text.matrix
    peer = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True, norm=None)
    theirs = peer.fit(texts[train]).transform(texts).toarray()
    norms, power = np.linalg.norm(theirs, axis=1, keepdims=True), FREE_TEXT.length_power
    theirs /= norms**power * norms[train].mean() ** (1 - power)
    np.testing.assert_allclose((ours @ ours.T).toarray(), theirs @ theirs.T, atol=1e-5)
    weights = np.linspace(0, 1, ROWS)
    fitted = Ridge(FREE_TEXT.ridge, fit_intercept=False).fit(theirs, table.target, weights)
    estimates = ours @ ridge.fit_ridge(ours, table.target * 1.0, weights[:, None])[:, 0]
    np.testing.assert_allclose(estimates, fitted.predict(theirs), atol=0.01)


def test_reasons_name_a_word_under_the_column_that_has_it():
    frame = tickets()
    visits = next_visits(half_visited(frame), target="urgent", positive="yes", reasons=True)
    assert (frame.urgent[[*visits.rows]] == "yes").all()
    assert {*visits.drivers} == {"title", "body"}
    for row, (first, *_) in zip(visits.rows, visits.reasons, strict=True):
        assert str(first).startswith(f"{first.column} has 'outage'")
        assert "outage" in frame.loc[row, first.column].lower()


def test_a_search_opens_on_text_alone_with_no_find_or_no_cleared_row():
    frame = tickets()
    for known in frame.urgent == "no", frame.urgent == "yes", frame.urgent == "":
        table = frame.assign(urgent=frame.urgent.where(known & (frame.index < 50)))
        assert len({*next_visits(table, target="urgent", positive="yes").rows}) == 20


@pytest.mark.parametrize("telling", ["text", "numbers"])
def test_a_search_follows_whichever_of_text_and_numbers_tells(telling):
    frame, rng = tickets(), np.random.default_rng(1)
    numbers = pd.DataFrame(rng.normal(size=(ROWS, 8 if telling == "text" else 1))).add_prefix("x")
    if telling == "numbers":
        numbers["x0"] += 4 * (frame.urgent == "yes")
        frame = frame.assign(title=phrases(4, seed=7), body=phrases(40, seed=8))
    visits = next_visits(half_visited(frame.join(numbers)), target="urgent", positive="yes")
    assert (frame.urgent[[*visits.rows]] == "yes").sum() >= 18


def test_noise_leaves_a_wide_tables_list_as_it_was():
    frame = pd.DataFrame(np.random.default_rng(2).normal(size=(ROWS, 6))).add_prefix("x")
    frame = half_visited(frame.assign(urgent=np.where(frame.x0 > 1, "yes", "no")))
    lists = [
        next_visits(table, target="urgent", positive="yes").rows
        for table in (frame, frame.assign(note=phrases(12)))
    ]
    assert lists[0] == lists[1]


def test_a_pickled_model_reads_new_text_and_holds_none_of_the_old():
    frame, new = tickets(), tickets(seed=9)
    stored = pickle.dumps(evaluate(frame, "urgent", positive="yes").model)
    model = pickle.loads(stored)
    assert (model.predict(new) == new.urgent).mean() > 0.95
    assert "text score for yes: raised by 'outage'" in str(model)
    assert not any(text.encode() in stored for text in frame.body)
    odd = {"title": [None, "", "never seen"], "body": [None, "outage outage", "?!"]}
    assert model.predict(odd).tolist() == ["no", "yes", "no"]
    assert model.predict({"title": [None], "body": [None]}).tolist() == ["no"]


def test_text_predicts_a_number_and_several_classes():
    frame = tickets().drop(columns="urgent")
    level = np.arange(ROWS) % 3
    frame["body"] += np.take([" low", " middle", " high"], level)
    assert evaluate(frame, level, task="classification").test.accuracy > 0.95
    assert evaluate(frame, level * 1.5, task="regression").test.mse < 0.2


def test_an_estimator_gets_the_score_and_cannot_name_the_text():
    assert evaluate(tickets(), "urgent", techniques=[LogisticRegression()]).test.accuracy > 0.95
    own = make_pipeline(make_column_transformer((TfidfVectorizer(), "body")), LogisticRegression())
    with pytest.raises(InputError, match="is free text"):
        evaluate(tickets(), "urgent", techniques=[own])


def test_a_study_runs_every_regime_on_text_alone_in_any_row_order():
    options = {"target": "urgent", "positive": "yes", "repeats": 10, "budget": 60}
    study = compare(tickets(), **options)
    assert "Directed visits beat random visits" in str(study)
    assert str(study) == str(compare(tickets()[::-1], **options))
    with pytest.raises(InputError, match="rule must be of numbers"):
        compare(tickets(), rule="body", **options)


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(free_text, "FREE_TEXT", evolve(FREE_TEXT, most_characters=1000))
    with pytest.raises(InputError, match=r"column 'body'.* over the limit of 1,000 characters"):
        read_table(tickets(), target="urgent")


def test_a_table_without_text_loads_no_tokeniser():
    code = """
import sys, labelbudget
labelbudget.evaluate({"x": [row % 7 / 2 for row in range(40)]}, [0, 1] * 20)
assert not {"scipy.sparse", "labelbudget.learners.text.tokens"} & {*sys.modules}
"""
    subprocess.run([sys.executable, "-c", code], check=True)
