"""Whatever has become of the cache of compiled loops, they run."""

import os
import subprocess
import sys
from importlib.util import module_from_spec, spec_from_file_location

import pytest

LOOP = """
from labelbudget.learners.compiled import compiled

@compiled(int)
def twice(number):
    return 2 * number
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    (file := tmp_path / "loop.py").write_text(LOOP)

    def load():
        spec = spec_from_file_location("loop", file)
        monkeypatch.setitem(sys.modules, "loop", module := module_from_spec(spec))
        spec.loader.exec_module(module)
        return module.twice

    return load


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_an_empty_cache_file_is_made_again(load, tmp_path, suffix):
    load()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(b"")
    assert load()(4) == 8
    assert sum(load().stats.cache_hits.values()) == 1


def test_a_cache_file_that_cannot_be_written_is_done_without(load, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(os, "replace", refuse)
    assert load()(4) == 8


def test_a_study_starts_without_the_slow_imports():
    import labelbudget.regimes.steps  # noqa: F401  Fills the cache.

    code = "import sys, labelbudget; labelbudget.compare(repeats=5); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"scipy.linalg", b"scipy.special", b"joblib"} & {*loaded.split()}
