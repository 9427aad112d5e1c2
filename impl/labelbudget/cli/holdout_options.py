"""The options that say which rows may be scored, and how they hang together."""

import argparse

NAMES = "group", "time", "independent", "labelled_only", "audited"


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("holding rows out").add_argument
    add("--group", metavar="COL", help="the rows' entity, which never lies on both sides")
    add("--time", metavar="COL", help="the rows' order in time: the latest are held out")
    add("--independent", action="store_true", help="hold rows out at random")
    add("--labelled-only", action="store_true", help="only rows like the labelled ones matter")
    add("--audited", action="store_true", help="use only the rows that `next --audit` drew")
