"""`python -m scripts.measure [NAME ...]`, from tests/: checks every form, or those named.

One worker imports the libraries once for all of them. Some forms need the `peers` extra.
"""

import sys
import tempfile
from pathlib import Path

from labelcheck.script.judging.examining import examine
from labelcheck.script.records import Declarations
from labelspec.fields import InputError
from script_runs import call
from scripts.forms import FORMS, mistakes, options, write_data


def misjudged(names):
    """What is wrong with the verdict on each form, for those that have a wrong one."""
    with tempfile.TemporaryDirectory() as folder:
        write_data(Path(folder))
        files = [Path(folder, f"{name}.py") for name in names]
        for file in files:
            file.write_text(FORMS[file.stem])
        return call(_judge, files[0], files)


def _judge(runner, files):
    wrong = {}
    for file in files:
        try:
            case = examine(runner.for_file(file), Declarations(**options(file.stem)))
            found = [*mistakes(file.stem, case)]
        except InputError as error:
            found = [str(error)]
        for mistake in found:
            wrong.setdefault(file.stem, []).append(mistake)
            print(f"{file.stem}: {mistake}", file=sys.stderr, flush=True)
    return wrong


if __name__ == "__main__":
    from scripts import measure  # The worker cannot import a function of `__main__`.

    chosen = sys.argv[1:] or [*FORMS]
    wrong_count = len(measure.misjudged(chosen))
    print(f"{len(chosen) - wrong_count} of {len(chosen)} forms are judged rightly")
    sys.exit(bool(wrong_count))
