"""No run alters the user's files, by whatever path or library it writes."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from labelcheck import check

WRITERS = """
import importlib.util, os, pathlib, shutil, sqlite3, subprocess, tempfile
import lightgbm, numpy, polars, pyarrow.parquet

table, X, y = polars.DataFrame({"a": [1, 2]}), numpy.eye(4), [0, 1, 0, 1]
model = lightgbm.train({"num_threads": 1}, lightgbm.Dataset(X, y), 1)
writers = {
    "open": lambda path: open(path, "a").write("new"),
    "pathlib": lambda path: pathlib.Path(path).write_text("new"),
    "descriptor": lambda path: os.write(os.open(path, os.O_RDWR), b"new"),
    "truncate": lambda path: os.truncate(path, 1),
    "copy": lambda path: shutil.copy(__file__, path),
    "replace": lambda path: os.replace(tempfile.mkstemp()[1], path),
    "numpy": lambda path: X.tofile(path),
    "polars": lambda path: table.write_parquet(path),
    "sink": lambda path: table.lazy().sink_csv(path=path),
    "pyarrow": lambda path: pyarrow.parquet.write_table(table.to_arrow(), path),
    "lightgbm": lambda path: model.save_model(filename=path),
}
if importlib.util.find_spec("xgboost"):  # It comes with the `peers` extra.
    import xgboost
    booster = xgboost.train({"nthread": 1}, xgboost.DMatrix(X, y), 1)
    writers["xgboost"] = lambda path: booster.save_model(path)
for folder in FOLDERS:
    for name, write in writers.items():
        path = os.path.join(folder, name)
        write(path)
        assert open(path, "rb").read() != b"old", f"the run does not see what it wrote to {path}"
    assert polars.read_parquet(os.path.join(folder, "polars")).equals(table)
    database = sqlite3.connect(os.path.join(folder, "database"))
    database.execute("drop table if exists kept")
    database.commit()
    os.makedirs(os.path.join(folder, "new", "deep"), exist_ok=True)
for folder in FOLDERS[:2]:
    os.chmod(os.path.join(folder, "open"), 0o600)
    os.remove(os.path.join(folder, "open"))
    shutil.rmtree(os.path.join(folder, "inner"))
    assert not {"open", "inner"} & {*os.listdir(folder)}
try:
    subprocess.run(["sh", "-c", f"echo new > {FOLDERS[1]}/shell; rm {FOLDERS[2]}/shell"])
except PermissionError:
    pass
"""
NAMES = "open pathlib descriptor truncate copy replace numpy polars sink pyarrow xgboost lightgbm"


def contents(folder):
    return {
        path: (path.is_file() and path.read_bytes(), path.lstat().st_mode, path.lstat().st_mtime_ns)
        for path in folder.rglob("*")
    }


def test_a_file_sees_its_own_writes_and_the_user_sees_none(tmp_path):
    home, other = tmp_path / "home", tmp_path / "other"
    for folder in (home, other):
        (folder / "inner").mkdir(parents=True)
        for name in [*NAMES.split(), "shell", "inner/file"]:
            (folder / name).write_text("old")
        with closing(sqlite3.connect(folder / "database")) as database:
            database.execute("create table kept (a)")
    (home / "link").symlink_to(other)
    folders = [".", str(other), str(home), "../other", "link"]
    (home / "writes.py").write_text(f"FOLDERS = {folders}{WRITERS}")
    before = contents(tmp_path)
    report = check(home / "writes.py", "script")
    assert not report.violated
    assert contents(tmp_path) == before


@pytest.mark.parametrize("attempt", ["open('kept', 'w')", "os.system('echo new > kept')"])
def test_without_landlock_what_escapes_the_redirection_is_refused(tmp_path, attempt):
    (tmp_path / "kept").write_text("old")
    code = f"""
import os, pathlib
from labelcheck.script.safety.confinement import confine_by_python
confine_by_python(pathlib.Path("scratch").resolve())
{attempt}
"""
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert b"PermissionError" in done.stderr
    assert (tmp_path / "kept").read_text() == "old"
