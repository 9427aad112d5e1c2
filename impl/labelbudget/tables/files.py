"""A file's format, told by its first bytes whatever its name, and the reader for each."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import zlib
from pathlib import Path
from typing import IO, Any

from labelbudget.tables.columnar import read_json_lines, read_parquet
from labelbudget.tables.delimited import read_delimited
from labelbudget.tables.dialect import BLOCK, check_row_count
from labelbudget.tables.request import Request
from labelbudget.tables.sheet import Sheet, check_bytes
from labelcheck.text import plain
from labelspec.fields import InputError

LARGE = 250 * 10**6
"""Text of more bytes than this has its rows counted before it is read into memory."""

_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_JSON_LINES = rb'\s*\{\s*".*\}\s*(\n\s*\{|\Z)'
_PREAMBLE = rb'(?>%.*\n|[^"\n]*\n)*?'
_UNSUPPORTED = {
    "a Stata file": rb"<stata_dta>|[n-s][\x01\x02]\x01\0",
    "an SPSS file": rb"\$FL[23]",
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*",
    "an R data file": rb"RD[XA][23]\n|X\n\0\0\0",
    "a MATLAB file": rb"MATLAB \d\.\d MAT",
    "an HDF5 file": rb"\x89HDF",
    "a NumPy file": rb"\x93NUMPY",
    "a pickle": rb"\x80[\x02-\x05]",
    "an Arrow or Feather file": rb"ARROW1\0|FEA1\0",
    "an SQLite database": rb"SQLite format 3",
    "a PDF": rb"%PDF-",
    "a Zstandard, 7z, RAR or tar archive": rb"(?s)\(\xb5/\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]",
    "a compressed workbook or Parquet file": rb"PK\x03\x04|PAR1\x15",
    "JSON, but not JSON Lines": rb'\s*\[?\s*\{\s*"',
    "HTML or XML": rb"(?i)\s*<(\?xml|!doctype|html|table)",
    "in Weka's ARFF format": rb"(?i)" + _PREAMBLE + rb"@relation\s",
    "in RIS format": _PREAMBLE + rb"TY  - ",
    "in PubMed's format": _PREAMBLE + rb"PMID- ",
    "in BibTeX format": rb"(?i)" + _PREAMBLE + rb"@(article|book|in[a-z]+|misc)\{",
}


def read_file(path: Path, request: Request) -> Sheet:
    if not os.path.exists(path):
        raise InputError(f"there is no file {plain(path)}")
    if path.is_dir():
        return read_parquet(path)
    try:
        with open(path, "rb") as file:
            if file.peek().startswith(b"PAR1\x15"):
                return read_parquet(path)
            if file.peek().startswith(_WORKBOOKS):
                from labelbudget.tables.workbooks import read_workbook

                return read_workbook(file, request)
            return _read_text(_unpacked(file), request)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"the file cannot be read: {plain(error)}") from None


def _unpacked(file: io.BufferedReader) -> IO[bytes]:
    """The file itself, or what a compressed file or a pipe holds, in memory."""
    openers = [opener for magic, opener in _COMPRESSED.items() if file.peek().startswith(magic)]
    if file.seekable() and not openers:
        return file
    stream, unpacked = openers[0](file) if openers else file, io.BytesIO()
    while unpacked.write(stream.read(BLOCK)):
        check_bytes(unpacked.tell(), packed=True)
    unpacked.seek(0)
    return unpacked


def _read_text(file: IO[bytes], request: Request) -> Sheet:
    head = file.read(BLOCK).removeprefix(codecs.BOM_UTF8)
    is_json = re.match(_JSON_LINES, head)
    for kind, signature in _UNSUPPORTED.items():
        if not is_json and re.match(signature, head):
            raise InputError(f"the file is {kind}: save the table as CSV or Parquet")
    check_bytes(size := file.seek(0, os.SEEK_END), packed=False)
    file.seek(0)
    if size > LARGE:
        check_row_count(file, request)
        file.seek(0)
    return read_json_lines(file.read(size)) if is_json else read_delimited(file, request)
