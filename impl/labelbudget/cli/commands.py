"""The subcommands. Only the one that is asked for is imported."""

import argparse
import importlib
import shlex
from collections.abc import Sequence
from typing import NoReturn

from labelcheck.text import plain

COMMANDS = {
    "lesson": "compute every table of the built-in lesson",
    "compare": "run the regimes side by side, over repeats",
    "next": "list whom to visit next",
    "evaluate": "choose, fit and score a supervised model",
    "claims": "test the lesson's claims over many draws, as a Markdown page",
    "laws": "list the laws, or show one",
    "check": "run the laws on your code, or on ours",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {plain(message)} (see {self.prog} --help)\n")


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The options, among which `run` is the subcommand's function."""
    parser = _Parser(prog="labelbudget", description="Learning under a label budget.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name in words[:1]:
            module = importlib.import_module(f"labelbudget.cli.{name}")
            module.declare(command)
            command.set_defaults(run=module.run, command_line=shlex.join([parser.prog, *words]))
    return parser.parse_args(words)
