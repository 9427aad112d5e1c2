"""Input past a limit is refused before it is held or parsed."""

import bz2
import gzip
import lzma
import struct
import tracemalloc
import zipfile

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from labelbudget import read_table
from labelbudget.tables import files, sheet
from labelspec.fields import InputError

ROWS = b'x,"y"\n' + b"0,1\n" * 3_000_000


def refused_early(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read_table(path, target="y")
        return tracemalloc.get_traced_memory()[1] < len(ROWS)
    finally:
        tracemalloc.stop()


def test_the_stated_limits():
    sheet.check_size(10_000_000, 22)
    with pytest.raises(InputError, match="too large"):
        read_table(np.broadcast_to(0.0, (10**9, 3)), target=0)


@pytest.mark.parametrize("line_end", [b"\n", b"\r"])
@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_CELLS", "MOST_BYTES"])
def test_text_is_measured_before_it_is_held(limit, line_end, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LARGE", 10**5)
    monkeypatch.setattr(sheet, limit, 2_900_000)
    (tmp_path / "t").write_bytes(ROWS.replace(b"\n", line_end))
    assert refused_early(tmp_path / "t", "2,900,000")


def test_line_breaks_and_separators_in_quotes_do_not_count(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LARGE", 0)
    monkeypatch.setattr(sheet, "MOST_CELLS", 12)
    note = "a,b\n" * 100_000
    (tmp_path / "t").write_text(f'n,x,y\n"{note}",0.5,0\n"{note}",2,1\n')
    assert len(read_table(tmp_path / "t", target="y")) == 2


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_unpacking_stops_at_the_limit(module, tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MOST_UNPACKED", 10**6)
    quick = {"preset": 0} if module is lzma else {}
    (tmp_path / "t").write_bytes(module.compress(ROWS[:100_002], **quick) * 120)
    assert refused_early(tmp_path / "t", "1,000,000 from a compressed file")


@pytest.mark.parametrize("write", ["write_csv", "write_parquet", "write_ndjson", "write_excel"])
@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS"])
def test_each_format_keeps_each_limit(write, limit, tmp_path, monkeypatch):
    getattr(pl.DataFrame(dict.fromkeys("abcy", range(4))), write)(tmp_path / "t.xlsx")
    monkeypatch.setattr(sheet, limit, 3)
    with pytest.raises(InputError, match="too large"):
        read_table(tmp_path / "t.xlsx", target="y")


@pytest.mark.parametrize("far", ["XFD1048576", "XFD5000", "Z1000000", "CV900000"])
def test_a_stray_cell_is_named_unless_another_sheet_is_asked_for(far, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        for name in "Sound", "Stray":
            page = book.add_worksheet(name)
            page.write_column(0, 0, ["x", 0.5, 2])
            page.write_column(0, 1, ["y", 0, 1])
            page.write(far, "a note" if name == "Stray" else None, book.add_format({"bold": True}))
    for name in None, "stray":
        with pytest.raises(InputError, match=far):
            read_table(path, target="y", sheet=name)
    assert len(read_table(path, target="y", sheet="sound")) == 2


def ods(path, last_cell):
    def row(cells, repeated=1):
        return f'<table:table-row table:number-rows-repeated="{repeated}">{cells}</table:table-row>'

    cell = '<table:table-cell office:value-type="string" office:string-value="{}"/>'.format
    gap = '<table:table-cell table:number-columns-repeated="99"/>'
    rows = [row(cell(x) + cell(y)) for x, y in ["xy", "a0", "b1"]]
    rows += [row(gap, 899_996), row(gap + cell("a note") * last_cell)]
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<table:table table:name="S">{"".join(rows)}</table:table>')
    return path


def test_a_stray_cell_in_an_opendocument_sheet(tmp_path):
    assert len(read_table(ods(tmp_path / "t.ods", last_cell=False), target="y")) == 2
    with pytest.raises(InputError, match="CV900000"):
        read_table(ods(tmp_path / "t.ods", last_cell=True), target="y")


def test_a_stray_cell_in_a_binary_workbook(tmp_path):
    def record(kind, index, size):
        return struct.pack("<BBI", kind, size, index).ljust(2 + size, b"\0")

    cells = record(0, 0, 17) + record(5, 0, 16) + record(0, 899_999, 17) + record(5, 99, 16)
    with zipfile.ZipFile(tmp_path / "t.xlsb", "w") as book:
        book.writestr("xl/worksheets/sheet1.bin", b"\x81\x01\0" + cells)
    with pytest.raises(InputError, match="CV900000"):
        read_table(tmp_path / "t.xlsb", target="y")
