"""How long a table past a limit takes to be refused, and in how much memory."""

import bz2
import gzip
import lzma
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import polars as pl
import xlsxwriter

HEADER, ROWS = b"x," * 99 + b"y\n", (b"0," * 99 + b"1\n") * 50_000


def repeated(block, times, first=b"", pack=bytes):
    """Compressed streams may be joined end to end, so one block is compressed once."""

    def write(path):
        with path.open("wb") as file:
            file.writelines([pack(first), *[pack(block)] * times])

    return write


def stray_cell(path):
    with xlsxwriter.Workbook(path) as book:
        page = book.add_worksheet()
        page.write_row(0, 0, ["x", "y"])
        page.write("CV900000", "a note")


def long_workbook(path):
    row = b"<row>" + b"<c><v>0</v></c>" * 100 + b"</row>"
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/worksheets/sheet1.xml", "w") as part,
    ):
        part.writelines([row * 1000] * 700)


def long_parquet(path):
    pl.select(y=pl.repeat(True, 30_000_000)).write_parquet(path)


TABLES = {
    "2 billion cells, gzip": repeated(ROWS, 400, HEADER, gzip.compress),
    "2 billion cells, bzip2": repeated(ROWS, 400, HEADER, bz2.compress),
    "2 billion cells, xz": repeated(ROWS, 400, HEADER, lzma.compress),
    "600 million cells, plain": repeated(ROWS, 120, HEADER),
    "240 million rows, gzip": repeated(b"0,1\n" * 10**6, 240, b"x,y\n", gzip.compress),
    "60 million rows, quoted": repeated(b'"1"\n' * 10**6, 60, b"y\n", gzip.compress),
    "100 million columns": repeated(b"y," * 10**6, 100, pack=gzip.compress),
    "30 million JSON lines": repeated(b'{"y":1}\n' * 10**6, 30, pack=gzip.compress),
    "30 million rows, Parquet": long_parquet,
    "A workbook that unpacks to over 1 GB": long_workbook,
    "A workbook with a stray cell": stray_cell,
}


def refusals():
    yield "Table", "CPU time", "Peak memory"
    with tempfile.TemporaryDirectory() as folder:
        for name, write in TABLES.items():
            write(file := Path(folder, "table"))
            ours = [sys.executable, "-m", "labelbudget", "evaluate", file, "--target", "y"]
            done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *ours], capture_output=True)
            assert b"too large" in done.stderr or b"stray cell" in done.stderr, done.stderr
            user, system, peak = map(float, done.stderr.split()[-3:])
            yield name, f"{user + system:.1f} s", f"{peak / 1e3:,.0f} MB"
