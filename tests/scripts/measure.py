"""`python -m scripts.measure [NAME ...]`, from tests/: checks every form, or those named.

The libraries are imported once for all of them, which is far quicker than a check for each.
Some forms need the `peers` extra.
"""

import sys
import tempfile
import warnings
from pathlib import Path

from labelcheck.script.worker import findings
from scripts.forms import FORMS, mistakes, write


def main(names):
    warnings.simplefilter("ignore")
    wrong = 0
    for name in names:
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as scratch:
            found = list(mistakes(name, findings(write(name, Path(home)), 60, Path(scratch))))
        wrong += bool(found)
        for mistake in found:
            print(f"{name}: {mistake}", flush=True)
    print(f"{len(names) - wrong} of {len(names)} forms are judged rightly")
    return wrong


if __name__ == "__main__":
    sys.exit(bool(main(sys.argv[1:] or list(FORMS))))
