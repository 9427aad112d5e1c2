"""Prints the results in docs/peers.md. Run `python -m peers [LIBRARY...]` in the tests folder.

It needs `pip install cardinal small-text`, which the default tests do not.
"""

import subprocess
import sys
from importlib.metadata import version

from tabulate import tabulate

from labelbudget import check
from labelcheck.reproduction import reproduction
from peers import activeml, learners, modal, samplers, smalltext

LIBRARIES = {
    "scikit-activeml": ("query", activeml.STRATEGIES),
    "modAL-python": ("query", modal.STRATEGIES),
    "cardinal": ("query", samplers.STRATEGIES),
    "small-text": ("query", smalltext.STRATEGIES),
    "learners": ("learner", learners.LEARNERS),
}

FITS_A_MODEL = {"needs": ["two-classes"]}

DOCUMENTED = {
    "EpistemicUncertaintySampling": {"needs": ["binary"]},
    "ParallelUtilityEstimationWrapper": {
        "needs": ["max-batch=1"],
        "waive": {"query_has_no_seed_of_its_own": "it needs a batch of 16"},
    },
}


def reproduces(verdict):
    script = reproduction(verdict.law, verdict.subject, verdict.failure.case)
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    return ran.returncode == 1 and type(verdict.failure.error).__name__ in ran.stderr


def finding(verdict):
    failure = verdict.failure
    if failure is None:
        return f"`{verdict.law.name}` is unchecked"
    remarks = [type(failure.error).__name__] if failure.is_crash else []
    if not reproduces(verdict):
        remarks.append("NOT REPRODUCED")
    return " ".join([f"`{verdict.law.name}`", *(f"({remark})" for remark in remarks)])


def rows(library):
    kind, subjects = LIBRARIES[library]
    for name, subject in subjects.items():
        usual = FITS_A_MODEL if library in ("cardinal", "small-text") else {}
        declared = DOCUMENTED.get(name, usual)
        report = check(subject, kind, **declared)
        broken = [finding(report[law]) for law in report.violated + report.unchecked]
        needs = ", ".join(f"`{need}`" for need in declared.get("needs", []))
        yield name, needs, ", ".join(broken) or "none"


def main():
    packages = [*[*LIBRARIES][:-1], "imbalanced-learn", "lightgbm", "scikit-learn", "hypothesis"]
    versions = [f"{name} {version(name)}" for name in packages]
    print(*versions, f"xgboost {learners.xgboost.__version__}", sep=", ")
    for library in sys.argv[1:] or LIBRARIES:
        headers = [library, "Declared precondition", "Broken laws"]
        print(f"\n{tabulate(rows(library), headers, 'github')}", flush=True)


if __name__ == "__main__":
    main()
