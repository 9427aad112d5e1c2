"""The manual's examples run, in order, in a folder of their own.

A python block whose first line is `# name.py` is saved under that name. In a console block, each
`$ labelbudget` or `$ pytest` line is run, and must print the lines under it. A line `...` stands
for any lines. A pycon block is a doctest.
"""

import doctest
import io
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from labelbudget.cli import main

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(python|pycon|console)\n(.*?)^```", re.M | re.S)
IN_PROCESS = re.compile(r"labelbudget (compare|evaluate|next|lesson)\b[^<>|&;]*")  # Far quicker.
WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))]


def run_examples(page):
    names = {"__name__": "__main__"}
    for language, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "console":
            for example in re.split(r"^\$ ", text, flags=re.M)[1:]:
                run_command(*example.split("\n", 1))
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            result = doctest.DocTestRunner().run(session, out=sys.stderr.write, clear_globs=False)
            assert not result.failed
            names |= session.globs
        elif file := re.match(r"# (\w+\.py)\n", text):
            Path(file[1]).write_text(text, encoding="utf-8")
        else:
            exec(compile(text, page.name, "exec"), names)


def run_command(line, expected):
    assert not re.search(r"\S.*\.\.\.|\.\.\..*\S", expected), f"{line}\nShow each line in full."
    printed = in_process(line) if IN_PROCESS.fullmatch(line) else in_a_shell(line)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert doctest.OutputChecker().check_output(expected, printed, flags), f"{line}\n{printed}"


def in_process(line):
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
        main(shlex.split(line)[1:])
    return printed.getvalue()


def in_a_shell(line):
    done = subprocess.run(line, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return done.stdout.decode()


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    import labelbudget.regimes.steps  # noqa: F401  Compiles now, so that no example prints the notice.

    # In a process of its own, as a page may register laws and regimes.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    settings = {
        "PATH": path,
        "PYTHONPATH": os.pathsep.join(map(str, [tmp_path, ROOT / "spec", ROOT / "impl"])),
    }
    words = [sys.executable, __file__, page]
    done = subprocess.run(words, cwd=tmp_path, env=os.environ | settings, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file)


def test_the_readme_lists_every_page():
    assert {*PAGES[1:]} <= {file for file, _ in links(PAGES[0])}


def links(page):
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    return [((page.parent / (name or page.name)).resolve(), anchor) for name, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


if __name__ == "__main__":
    run_examples(Path(sys.argv[1]))
