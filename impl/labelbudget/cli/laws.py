"""`labelbudget laws`: list the laws, or show one."""

import argparse
import sys
from contextlib import ExitStack, redirect_stdout

from labelcheck import listing
from labelcheck.addresses import Address
from labelspec.laws import catalogue, law_named


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", nargs="?", help="show this law, with its source")
    add("--laws", metavar="FILE.py", action="append", default=[], help="include this file's laws")
    add("--markdown", action="store_true", help="write the manual's catalogue page")


def run(options: argparse.Namespace) -> None:
    with redirect_stdout(sys.stderr), ExitStack() as files:
        for file in options.laws:
            files.enter_context(Address.of(file).loaded())
    if options.name:
        print(listing.one_law(law_named(options.name)))
    else:
        print((listing.page if options.markdown else listing.overview)(catalogue().values()))
