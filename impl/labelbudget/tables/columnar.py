"""Formats that name their own columns and types: Parquet and JSON Lines."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from labelbudget.tables.sheet import MOST_COLUMNS, Sheet, check_size
from labelcheck.text import natural, plain, quoted
from labelspec.fields import InputError

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(path: Path) -> Sheet:
    """A Parquet file, or a folder of them as Spark, Dask and pandas write one."""
    # Polars has no other way to be kept from a panic at a zone such as +05:30.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    with _refusing("Parquet"):
        return _collect(_scan_folder(path) if path.is_dir() else _scan(path))


def read_json_lines(data: bytes) -> Sheet:
    data = data.removeprefix(codecs.BOM_UTF8)
    data = re.sub(rb'":(?<!\\":) ?NaN(?=[,}])', b'":null', data)  # Python's json writes NaN.
    with _refusing("JSON Lines"):
        # A sample first, since the time to find all keys grows with the square of their number.
        sample = pl.scan_ndjson(data, infer_schema_length=2 * MOST_COLUMNS)
        check_size(data.count(b"\n"), len(sample.collect_schema()))
        return _collect(pl.scan_ndjson(data, infer_schema_length=None))


@contextmanager
def _refusing(kind: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = plain(str(error).partition("\n")[0])
        raise InputError(f"the {kind} file cannot be read: {reason}") from None


def _collect(table: pl.LazyFrame) -> Sheet:
    check_size(table.select(pl.len()).collect().item(), len(table.collect_schema()))
    frame = table.collect()
    return Sheet(frame.columns, [*frame], frame.height, first_row=1)


def _scan(file: Path) -> pl.LazyFrame:
    return pl.scan_parquet(file, glob=False, hive_partitioning=False)


def _scan_folder(folder: Path) -> pl.LazyFrame:
    """The files in order of name, with a column for each subfolder named like `year=2024`."""
    if (folder / "_delta_log").exists():
        raise InputError("the folder is a Delta table, which keeps deleted rows: export it first")
    files = [file.relative_to(folder) for file in folder.rglob("*") if file.is_file()]
    files = [file for file in files if not any(part[0] in "._" for part in file.parts)]
    if not files or not all(file.suffix.lower() in (".parquet", ".pq") for file in files):
        raise InputError(f"{plain(folder)} is a folder, and not of Parquet files only: name a file")
    parts: list[pl.LazyFrame] = []
    for file in (files := sorted(files, key=lambda file: natural(str(file)))):
        pairs = (map(unquote, name.split("=", 1)) for name in file.parent.parts if "=" in name)
        part = _scan(folder / file).with_columns(
            pl.lit(None if value == _NULL_PARTITION else value, pl.String).alias(name)
            for name, value in pairs
        )
        if parts and {*part.collect_schema()} != {*parts[0].collect_schema()}:
            raise InputError(f"{quoted(files[0])} and {quoted(file)} have different columns")
        parts.append(part)
    return pl.concat(parts, how="diagonal_relaxed")
