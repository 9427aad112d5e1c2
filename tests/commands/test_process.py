"""What can only be seen from outside the process."""

import os
import signal
import subprocess
import sys

import pytest


def python(code, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


def loaded_by(code):
    script = (
        f"import contextlib, sys\nwith contextlib.suppress(SystemExit): {code}\nprint(*sys.modules)"
    )
    return {name.partition(".")[0] for name in python(script).stdout.splitlines()[-1].split()}


@pytest.mark.parametrize("words", ["", "lesson", "compare", "next", "evaluate", "check", "laws"])
def test_help_loads_nothing_heavy(words):
    loaded = loaded_by(f"from labelbudget.cli import main; main('{words} --help'.split())")
    assert not loaded & {"numba", "pandas", "polars", "matplotlib"}


def test_running_a_regime_loads_no_hypothesis():
    loaded = loaded_by("import labelbudget; labelbudget.compare(repeats=1)")
    assert "numba" in loaded
    assert not loaded & {"hypothesis", "sklearn", "pandas", "polars"}


def test_the_spec_stands_alone():
    loaded = loaded_by("import labelspec.laws; labelspec.laws.catalogue(); labelspec.check")
    assert "hypothesis" in loaded
    assert not loaded & {"labelbudget", "numba", "pandas", "polars", "sklearn", "scipy", "pytest"}


def test_the_loops_give_the_same_lesson_with_the_jit_off():
    code = "import labelbudget; print(labelbudget.run_lesson())"
    assert python(code, NUMBA_DISABLE_JIT="1").stdout == python(code).stdout


def test_with_nowhere_to_cache_it_compiles_and_says_so():
    code = """if True:
        from numba.core import caching
        caching.CacheImpl._locator_classes = []
        import labelbudget
        print(labelbudget.cluster([[0], [1], [2], [3], [4], [5]]).members.max())
    """
    done = python(code)
    assert done.stdout == "5\n"
    assert done.stderr.count("compiling") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_progress_bar_and_ctrl_c_ends_it_cleanly(tmp_path):
    import pty
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    words = ["compare", "--repeats", "100000", "--report", tmp_path / "page.html"]
    child = subprocess.Popen(
        [sys.executable, "-m", "labelbudget", *words],
        stdout=subprocess.PIPE,
        stderr=terminal,
        # A shell starts its background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    shown = b""
    while b"/100000" not in shown:
        shown += os.read(screen, 1000)
    child.send_signal(signal.SIGINT)
    assert child.communicate(timeout=60)[0] == b""
    last_words = os.read(screen, 100_000)
    os.close(screen)
    assert child.returncode == 130
    assert b"labelbudget: interrupted" in last_words
    assert b"Warning" not in last_words
    assert not [*tmp_path.iterdir()]


def test_ctrl_c_while_a_library_loads_ends_it_cleanly():
    code = """if True:
        import signal, sys
        from labelbudget.cli import script

        class Interrupter:
            def find_spec(name, *_):
                if name == "numpy":
                    try:
                        signal.raise_signal(signal.SIGINT)
                    except BaseException as error:  # As compiled modules do.
                        raise ImportError(name) from error

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.meta_path.insert(0, Interrupter)
        sys.exit(script())
    """
    done = subprocess.run([sys.executable, "-c", code, "lesson"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "labelbudget: interrupted\n")


@pytest.mark.skipif(sys.platform == "win32", reason="needs preexec_fn")
def test_with_stderr_closed_no_note_reaches_stdout(tmp_path):
    (file := tmp_path / "rows.csv").write_text("id,x,y\na,1.5,\nb,2.5,\nc,0.5,\n")
    words = ["next", file, "--id", "id", "--target", "y", "--positive", "yes"]
    done = subprocess.run(
        [sys.executable, "-m", "labelbudget", *words],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: os.close(2),
    )
    assert sorted(line.split(",")[0] for line in done.stdout.splitlines()) == ["a", "b", "c", "id"]
