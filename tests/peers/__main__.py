"""Prints the results in docs/peers.md. Run `python -m peers` in the tests folder."""

import subprocess
import sys
from importlib.metadata import version

from labelbudget import check
from labelspec.checking.reproduction import reproduction
from peers import activeml, modal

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
    raised = f"{type(failure.error).__name__}, " if failure.is_crash else ""
    doubt = "" if reproduces(verdict) else ", NOT REPRODUCED"
    return f"`{verdict.law.name}` ({raised}{len(failure.case.X)} rows{doubt})"


def main():
    packages = ["scikit-activeml", "modAL-python", "scikit-learn", "numpy", "hypothesis"]
    print(", ".join(f"{name} {version(name)}" for name in packages))
    for library, strategies in [("scikit-activeml", activeml), ("modAL", modal)]:
        print(f"\n| {library} | Declared precondition | Broken laws |\n| --- | --- | --- |")
        for name, subject in strategies.STRATEGIES.items():
            declared = DOCUMENTED.get(name, {})
            report = check(subject, "query", **declared)
            broken = [finding(report[law]) for law in report.violated + report.unchecked]
            needs = ", ".join(f"`{need}`" for need in declared.get("needs", []))
            print(f"| {name} | {needs} | {', '.join(broken) or 'none'} |", flush=True)


if __name__ == "__main__":
    main()
