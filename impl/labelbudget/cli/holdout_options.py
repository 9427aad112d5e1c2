"""The options that say which rows may be scored, and how they hang together."""

import argparse
from functools import partial

NAMES = "group", "time", "independent", "labelled_only", "audited"


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("holding rows out").add_argument
    add("--group", metavar="COL", help="the rows' entity, which never lies on both sides")
    add("--time", metavar="COL", help="the rows' order in time: the latest are held out")
    switch = partial(add, action="store_const", const=True)
    switch("--independent", help="hold rows out at random")
    switch("--labelled-only", help="only rows like the labelled ones matter")
    switch("--audited", help="use only the rows that `next --audit` drew")
