"""No run alters the user's files, by whatever path or library it writes, or outlives the check."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from labelcheck.script.running import child
from labelspec.fields import InputError
from script_runs import Lines, call, run, script

both_views = pytest.mark.parametrize("use_overlay", [True, False], ids=["overlay", "mirror"])

WRITERS = """
import multiprocessing, os, pathlib, shutil, sqlite3, subprocess, tarfile, tempfile
from functools import partial

def write_text(path):
    pathlib.Path(path).write_text("new")

def main():
    import lightgbm, numpy, pandas, polars, pyarrow.parquet
    table, X, y = polars.DataFrame({"a": [1, 2]}), numpy.eye(4), [0, 1, 0, 1]
    frame = table.to_pandas()
    model = lightgbm.train({"num_threads": 1}, lightgbm.Dataset(X, y), 1)
    pool = multiprocessing.get_context("spawn").Pool(1)
    writers = {
        "open": lambda path: open(path, "a").write("new"),
        "pathlib": write_text,
        "descriptor": lambda path: os.write(os.open(path, os.O_RDWR), b"new"),
        "truncate": lambda path: os.truncate(path, 1),
        "copy": lambda path: shutil.copy2(__file__, path),
        "move": lambda path: shutil.move(tempfile.mkstemp()[1], path),
        "tofile": X.tofile,
        "savetxt": partial(numpy.savetxt, X=X),
        "savetxt.gz": partial(numpy.savetxt, X=X),
        "numpy.npz": numpy.savez,
        "pandas.bz2": frame.to_csv,
        "pandas.xz": frame.to_csv,
        "pandas.zip": frame.to_csv,
        "pandas.tar": frame.to_csv,
        "pandas.xlsx": frame.to_excel,
        "pandas.parquet": frame.to_parquet,
        "pandas.feather": frame.to_feather,
        "polars": table.write_parquet,
        "sink": lambda path: table.lazy().sink_csv(path=path),
        "pyarrow": partial(pyarrow.parquet.write_table, table.to_arrow()),
        "lightgbm": lambda path: model.save_model(filename=path),
        "pool": lambda path: pool.apply(write_text, [path]),
    }
    assert [*writers] == NAMES
    for folder in FOLDERS:
        for name, write in writers.items():
            path = os.path.join(folder, name)
            write(path)
            assert open(path, "rb").read() != b"old", f"it does not see what it wrote to {path}"
        assert polars.read_parquet(f"{folder}/polars").equals(table)
        assert pandas.read_parquet(f"{folder}/pandas.parquet").equals(frame)
        assert numpy.loadtxt(f"{folder}/savetxt").shape == (4, 4)
        database = sqlite3.connect(os.path.join(folder, "database"))
        database.execute("drop table if exists kept")
        database.commit()
        os.makedirs(f"{folder}/new/deep", exist_ok=True)
        frame.assign(b=1).to_parquet(f"{folder}/new/parts", partition_cols=["a"])
        assert len(pandas.read_parquet(f"{folder}/new/parts")) >= 2
        shutil.copytree(f"{folder}/inner", f"{folder}/new/tree", dirs_exist_ok=True)
        archive = shutil.make_archive(f"{folder}/new/all", "tar", f"{folder}/inner")
        assert tarfile.open(archive).getmember("./file").isfile()
    for folder in FOLDERS[:2]:
        os.chmod(f"{folder}/open", 0o600)
        os.remove(f"{folder}/open")
        shutil.rmtree(f"{folder}/inner")
        assert not {"open", "inner"} & {*os.listdir(folder)}
    assert not os.path.exists("link/open")

if __name__ == "__main__":
    main()
"""
NAMES = [line.split('"')[1] for line in WRITERS.splitlines() if line.startswith('        "')]


def contents(folder):
    return {
        path: (path.is_file() and path.read_bytes(), path.lstat().st_mode, path.lstat().st_mtime_ns)
        for path in folder.rglob("*")
    }


@pytest.fixture
def home(tmp_path):
    """The script's folder, with a link to another beside it. Both are full of files."""
    for folder in (tmp_path / "home", tmp_path / "other"):
        (folder / "inner").mkdir(parents=True)
        for name in [*NAMES, "inner/file"]:
            (folder / name).write_text("old")
        with closing(sqlite3.connect(folder / "database")) as database:
            database.execute("create table kept (a)")
    (tmp_path / "home" / "link").symlink_to(tmp_path / "other")
    return tmp_path / "home"


@both_views
def test_a_file_sees_its_own_writes_and_the_user_sees_none(home, use_overlay):
    folders = [".", str(home.parent / "other"), str(home), "../other", "link"]
    file = script(home, f"FOLDERS = {folders}\nNAMES = {NAMES}{WRITERS}")
    before = contents(home.parent)
    run(file, use_overlay)
    assert contents(home.parent) == before


@both_views
def test_a_file_sees_all_of_its_files(tmp_path, use_overlay):
    for number in range(600):
        folder = tmp_path / "data" / str(number // 3) / "deep"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.csv").touch()
    text = f"""import glob, os, pathlib
for folder in ["data", {str(tmp_path)!r}]:
    mark(len([*pathlib.Path(folder).rglob("*.csv")]))
    mark(sum(name.endswith(".csv") for *_, names in os.walk(folder) for name in names))
    mark(len(glob.glob(folder + "/**/*.csv", recursive=True)))
"""
    assert [count for _, count in run(script(tmp_path, text), use_overlay).value] == [600] * 6


UNPATCHED = {
    "shell": "subprocess.run(f'echo new > {other}/open', shell=True)",
    "attach": "sqlite3.connect(':memory:').executescript("
    "f\"attach '{other}/database' as d; drop table d.kept\")",
    "dir_fd": "os.open('open', os.O_WRONLY | os.O_TRUNC, dir_fd=os.open(other, os.O_RDONLY))",
    "compiled": "io.FileIO(f'{other}/open', 'w')",
}


@both_views
@pytest.mark.parametrize("way", UNPATCHED)
def test_a_write_past_our_patches_is_private_or_is_said_to_be_refused(home, way, use_overlay):
    start = f"import io, os, sqlite3, subprocess\nother = {str(home.parent / 'other')!r}\n"
    (home / "link").unlink()
    file = script(home, start + UNPATCHED[way])
    before, failure = contents(home.parent), ""
    try:
        run(file, use_overlay)
    except InputError as error:
        failure = str(error)
    assert contents(home.parent) == before
    assert not failure or "The check refused a write" in failure
    assert failure or use_overlay or way == "shell"


def test_what_an_overlay_cannot_do_is_done_in_a_mirror(home):
    run(script(home, "import os\nos.rename('inner', 'outer')\nopen('outer/file').read()"))
    assert (home / "inner").exists()


def first_without_landlock(runner):
    child.apply_landlock = lambda writable: None
    return runner.first(Lines())


@pytest.mark.skipif(sys.platform != "linux", reason="takes Landlock away")
def test_with_no_proof_of_confinement_nothing_is_run_unless_asked(tmp_path):
    file = script(tmp_path, "open('new', 'w').close()\nmark(1)")
    with pytest.raises(InputError, match=r"was not run.*--unconfined"):
        call(first_without_landlock, file)
    assert call(first_without_landlock, file, unconfined=True).value
    assert os.listdir(tmp_path) == ["a.py"]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT", "SIGKILL"])
def test_a_signal_leaves_no_process_and_no_folder(tmp_path, name):
    (tmp_path / "tmp").mkdir()
    text = f"""import signal, subprocess, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
subprocess.Popen([{shutil.which("sleep")!r}, "100"], start_new_session=True)
time.sleep(100)
"""
    code = f"""import pathlib, signal, script_runs
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
script_runs.run(pathlib.Path({str(script(tmp_path, text))!r}))"""
    with psutil.Popen(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"TMPDIR": str(tmp_path / "tmp")},
        stderr=subprocess.DEVNULL,
    ) as check:
        eventually(lambda: len(check.children(recursive=True)) >= 3)
        started = check.children(recursive=True)
        check.send_signal(getattr(signal, name))

    def is_clean():
        return not any(map(is_running, started)) and not os.listdir(tmp_path / "tmp")

    if name == "SIGKILL":
        eventually(is_clean)
    assert is_clean()
