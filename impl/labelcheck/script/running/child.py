"""The forked process of one run: confines itself, runs the file and reports back."""

import io
import os
import pickle
import signal
import site
import sys
import sysconfig
import tempfile
import threading
from collections import Counter
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import NoReturn

from attrs import Factory, define, evolve, field, frozen

from labelcheck.script.running.confinement import apply_landlock, is_confined, is_refusal
from labelcheck.script.running.mirror import enter_mirror
from labelcheck.script.running.overlay import enter_namespace, mount_overlays
from labelcheck.script.running.run import Observer, Run, RunResult
from labelcheck.script.running.sources import Source, read_sources
from labelcheck.text import plain
from labelspec.kinds.script import Place

MOST_PRINTED = 2000
"""How many pieces of output are kept for each line that prints."""

_OUR_PACKAGES = {"labelbudget", "labelcheck", "labelminimal", "labelspec"}

NOT_CONFINED = (
    "this system cannot stop a script from changing your files (that needs Linux with Landlock, "
    "or macOS), so it was not run. A check runs the script on altered data, which it might save "
    "over real files. Pass --unconfined to run it anyway"
)


@frozen
class RunSetup:
    file: Path
    sources: list[Source]
    working_folder: Path

    canary: Path | None
    """A file that the run must be unable to write. None if it may go unconfined."""

    use_overlay: bool = True


@define
class Child:
    setup: RunSetup

    folder: Path
    """Its own, and the only real folder that it may write to."""

    observer: Observer | None

    _run: Run = field(init=False)
    _pid: int = field(init=False)
    _result: int = field(init=False)
    _output: list[tuple[Place | None, str]] = Factory(list)

    @property
    def result_file(self) -> Path:
        return self.folder / "result"

    @property
    def stack_file(self) -> Path:
        """Where the process writes the line that it was at, when it is told to end."""
        return self.folder / "place"

    def main(self) -> NoReturn:
        try:
            self._pid, self._run = os.getpid(), Run(self.observer, self._finish)
            self._result = os.open(self.result_file, os.O_WRONLY | os.O_CREAT)
            self._detach()
            file = self._isolate()
            self._pose_as(file)
            if self.observer:
                self.observer.start(self._run)
            self._execute(file)
        except BaseException as error:
            is_success = isinstance(error, SystemExit) and not error.code
            self._finish(RunResult() if is_success else self._describe(error))
        else:
            self._finish()
        finally:
            os._exit(1)

    def _detach(self) -> None:
        """Leave the worker's session, signal handlers and terminal."""
        os.setsid()
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        note = os.open(self.stack_file, os.O_WRONLY | os.O_CREAT)
        signal.signal(
            signal.SIGVTALRM,
            lambda _, frame: os.write(note, f"{self._run.place(frame) or ''}".encode()),
        )
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nowhere, stream)

    def _isolate(self) -> Path:
        """Enter a private view of the files, and give up the real ones. Returns the file's path."""
        setup, temporary = self.setup, self.folder / "tmp"
        temporary.mkdir()
        folders = [setup.file.parent, setup.working_folder]
        # A folder that is opened now still leads to the real files, whatever is mounted later.
        real_root = os.open("/", os.O_RDONLY)
        has_namespace = setup.use_overlay and enter_namespace()
        used = [*folders, temporary, Path(os.path.expanduser("~"))]
        covered = mount_overlays(self.folder / "layers", used) if has_namespace else []
        apply_landlock([self.folder, *covered])
        if setup.canary and not is_confined(real_root, setup.canary):
            self.observer = None
            self._finish(RunResult(failure=NOT_CONFINED))
        if not all(any(map(folder.is_relative_to, covered)) for folder in folders):
            folders = enter_mirror(self.folder, folders)
        os.chdir(folders[1])
        tempfile.tempdir = str(temporary)
        for name in ("TMPDIR", "IPYTHONDIR", "JOBLIB_TEMP_FOLDER"):
            os.environ[name] = str(temporary)
        return folders[0] / setup.file.name

    def _pose_as(self, file: Path) -> None:
        """Make this process look as if it had been started for the file."""
        sys.stdout = _Recorder(self._run, self._output)
        sys.argv = [str(file)]
        sys.path.insert(0, str(file.parent))
        sys.modules["__main__"] = self._run.main
        _transform_user_modules(self._run)
        if matplotlib := sys.modules.get("matplotlib"):
            vars(matplotlib)["use"] = lambda *arguments, **keywords: None  # It has no screen.

    def _execute(self, file: Path) -> None:
        if file.suffix == ".ipynb":
            from labelcheck.script.running.notebook import run_notebook

            run_notebook(self._run, self.setup.sources)
            return
        self._run.namespace["__file__"] = str(file)
        exec(self._run.compile(evolve(self.setup.sources[0], path=file)), self._run.namespace)
        threading._shutdown()  # type: ignore[attr-defined]  # As Python does, wait for its threads.

    def _describe(self, error: BaseException) -> RunResult:
        place = self._run.place_of(error)
        message = error.msg if isinstance(error, SyntaxError) else str(error)
        message = message.strip().partition("\n")[0].replace(f"{self.folder}/view", "")
        text = plain(f"{type(error).__name__}: {message}".removesuffix(": "))
        failure = f"{place or plain(self.setup.file.name)} fails: {text}"
        return RunResult(None, failure, place, text, was_refused=is_refusal(error))

    def _finish(self, result: RunResult = RunResult()) -> NoReturn:
        if os.getpid() == self._pid:  # A process that the script forked may get here too.
            result = evolve(result, output=self._output)
            try:
                data = pickle.dumps(evolve(result, value=self.observer and self.observer.result()))
            except Exception as error:
                data = pickle.dumps(result if result.failure else self._describe(error))
            with open(self._result, "wb") as file:
                file.write(data)
        os._exit(0)


class _Recorder(io.TextIOWrapper):
    """Standard output, which notes what each line of the user's code prints."""

    def __init__(self, run: Run, output: list[tuple[Place | None, str]]) -> None:
        super().__init__(open(1, "wb", closefd=False), "utf-8", "replace")  # noqa: SIM115
        self._run, self._output = run, output
        self._counts: Counter[Place | None] = Counter()

    def write(self, text: str) -> int:
        if str.strip(text):
            place = self._run.place()
            self._counts[place] += 1
            if self._counts[place] <= MOST_PRINTED:
                self._output.append((place, str(text)))
        return len(text)


def _transform_user_modules(run: Run) -> None:
    """Any module that is not installed is the user's own, and is watched like the file."""
    installed = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    prefixes, get_code = tuple(f"{folder}/" for folder in installed), SourceFileLoader.get_code

    def get_user_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        is_ours = name.partition(".")[0] in _OUR_PACKAGES
        if is_ours or loader.path.startswith(prefixes) or "/site-packages/" in loader.path:
            return get_code(loader, name)
        return run.compile(read_sources(Path(loader.path))[0])

    SourceFileLoader.get_code = get_user_code  # type: ignore[assignment, method-assign]
