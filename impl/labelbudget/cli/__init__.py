"""The `labelbudget` command. Each subcommand is a module here with `declare` and `run`."""

import argparse
import gc
import importlib
import io
import os
import shlex
import sys
from collections.abc import Sequence
from typing import NoReturn

from labelspec.fields import InputError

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
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(prog="labelbudget", description="Learning under a label budget.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if words[:1] == [name]:
            module = importlib.import_module(f"labelbudget.cli.{name}")
            module.declare(command)
            command.set_defaults(run=module.run, command_line=shlex.join([parser.prog, *words]))
    options = parser.parse_args(words)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status: int = options.run(options) or 0
        print(end="", flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        print(f"labelbudget: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("labelbudget: interrupted", file=sys.stderr)
        return 130
    return status


def script() -> int:
    """`main` as a whole process, with the garbage collector kept from its start and its end."""
    gc.set_threshold(50_000)
    status = main()
    gc.freeze()
    return status
