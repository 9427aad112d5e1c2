"""An encoding that was assumed never decides a result."""

import pickle

import numpy as np
import pytest

from labelbudget import evaluate, read_table
from labelbudget.tables.new_rows import read_new_rows
from labelspec.fields import InputError

TOWNS = ["Genève", "Zürich", "Bern"]


def text(towns=TOWNS, header="id,town,note,sold", labels=("yes", "no"), id="a"):
    rows = [f"{id}{row},{towns[row % 3]},-,{labels[row % 3 > 0]}" for row in range(60)]
    return "\n".join([header, *rows, ""])


def damaged(clean):
    return clean.encode().replace(b",-,", b",\x92,", 1)


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (path := tmp_path / f"{len([*tmp_path.iterdir()])}.csv").write_bytes(data)
        return path

    return save


def read(path, **options):
    return read_table(path, **{"target": "sold", "id": "id", "drop": "note"} | options)


def test_excels_own_code_page_needs_no_option(saved):
    clean, options = text(header="id,cité,note,décès", labels=("sí", "no")), {"target": "Décès"}
    table = read(saved(clean.encode("cp1252")), positive="SÍ", unvisited=True, **options)
    assert table == read(saved(clean.encode()), positive="sí", unvisited=True, **options)
    assert table.notes[0].endswith("windows-1252 assumed")


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_bad_byte_changes_no_other_cell(mark, saved):
    plain = mark + text(towns="abc")
    assert read(saved(damaged(plain)), unvisited=True) == read(
        saved(plain.encode()), unvisited=True
    )
    with pytest.raises(InputError, match="line 2 is not: give --encoding utf-8"):
        read(path := saved(damaged(mark + text())))
    clean = read(saved(text().encode()), unvisited=True)
    assert read(path, encoding="utf-8", unvisited=True) == clean


@pytest.mark.parametrize(
    ("encoding", "written", "options"),
    [
        ("cp1250", {"id": "Łąka "}, {}),
        ("cp1251", {"labels": ("да", "нет")}, {"positive": "да"}),
        ("cp1251", {"labels": ("1", "ждём")}, {"skip": "ждём"}),
        ("gbk", {"header": "id,town,note,价格"}, {"target": "价格"}),
        ("shift_jis", {"header": "id,town,備考,sold"}, {"drop": "備考"}),
    ],
)
def test_a_printed_id_or_an_unmatched_word_needs_the_option(encoding, written, options, saved):
    clean, options = text(towns="abc", **written), options | {"unvisited": True}
    with pytest.raises(InputError, match="--encoding"):
        read(path := saved(clean.encode(encoding)), **options)
    assert read(path, encoding=encoding, **options) == read(saved(clean.encode()), **options)


def test_latin_1_can_be_named(saved):
    table = read(saved(text().encode("latin-1")), encoding="latin-1")
    assert table.columns[0].levels == ("Bern", "Genève", "Zürich")


def test_one_named_encoding_serves_files_of_two(saved):
    clean = text(towns=["Омск", "Уфа", "Тула"])
    table = read(saved(clean.encode()), encoding="cp1251", unvisited=True)
    new = read_new_rows(saved(clean.encode("cp1251")), table, encoding="cp1251")
    assert table.columns[0].levels == ("Омск", "Тула", "Уфа")
    np.testing.assert_array_equal(new.values, table.values)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "no-such"])
def test_a_named_encoding_that_does_not_fit_is_refused(encoding, saved):
    with pytest.raises(InputError, match="with this --encoding"):
        read(saved(text(towns=["Омск", "Уфа", "Тула"]).encode("cp1251")), encoding=encoding)


@pytest.mark.parametrize(
    "written", [{"towns": ["Łódź", "Kraków", "Opole"]}, {"header": "id,miejscowość,note,sold"}]
)
@pytest.mark.parametrize("order", [1, -1])
def test_new_rows_in_another_encoding_are_refused(written, order, saved):
    clean = text(**{"towns": "abc"} | written)
    train, new = [saved(clean.encode()), saved(clean.encode("cp1250"))][::order]
    model = evaluate(train, target="sold", id="id", drop="note", independent=True).model
    with pytest.raises(InputError, match="--encoding"):
        pickle.loads(pickle.dumps(model)).predict(new)


def test_new_rows_from_excel_may_have_a_new_level_but_no_garbled_id(saved):
    table = read(saved(text().encode("cp1252")))
    new = saved(text(towns=["Nîmes", *TOWNS[1:]], id="é").encode("cp1252"))
    assert read_new_rows(new, table).values[:3, 0].tolist() == [-1, 2, 0]
    with pytest.raises(InputError, match="'é0' in row 2, which may be garbled"):
        read_new_rows(new, table, id="id")
