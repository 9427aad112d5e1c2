"""The worker process: runs a file as it is, and then as each question needs."""

import pickle
import sys
import warnings
from pathlib import Path

from labelcheck.script.examining import Findings
from labelcheck.script.judging.choices import choices
from labelcheck.script.judging.evaluations import Evaluations
from labelcheck.script.judging.moves import moves
from labelcheck.script.judging.overlaps import overlaps
from labelcheck.script.runs import Runs
from labelspec.fields import InputError
from labelspec.kinds.script import Finding


def findings(file: Path, seconds: float, folder: Path) -> Findings:
    runs = Runs.of(file, seconds, folder)
    if runs.first.failure:
        raise InputError(runs.first.failure)
    seen = Evaluations.of(runs.first)
    overlap = overlaps(seen)
    if not seen.held_out:
        doubt = Finding(doubt=seen.lack())
        return Findings(doubt, doubt, overlap if overlap.leaks else doubt, doubt)
    found = [*moves(seen, runs), overlap, choices(seen, runs)]
    return Findings(*(Finding(each.leaks, each.doubt or seen.lack()) for each in found))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    result = Path(sys.argv[3])
    try:
        outcome: object = findings(Path(sys.argv[1]), float(sys.argv[2]), result.parent)
    except InputError as error:
        outcome = str(error)
    except KeyboardInterrupt:
        sys.exit(130)
    result.write_bytes(pickle.dumps(outcome))
