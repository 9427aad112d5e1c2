"""Prints the tables of docs/benchmarks.md: python tests/benchmarks/run.py [PART ...]"""

import importlib
import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)  # For joblib's workers.

MODULES = {
    "campaigns": "finds known_cases",
    "fieldwork": "audits rules outlooks",
    "free_text": "text_finds text_noise text_speed",
    "quality": "accuracy final_learner",
    "evaluate_quality": "winners",
    "holding_out": "entities independence targeting search_time",
    "intervals": "coverage",
    "speed": "studies visits loops starts checks scaling",
    "evaluate_speed": "evaluations predictions",
    "reading": "reading",
    "refusing": "refusals",
    "script_speed": "scripts notebooks",
    "leak_sizes": "leak_sizes",
}
PARTS = {part: module for module, parts in MODULES.items() for part in parts.split()}
"""Each part is a function of its module, which yields a header and then rows."""

NEEDS = {
    "text_finds": ["TEXT_SETS", "ASREVIEW_PYTHON"],
    "text_noise": ["TEXT_SETS"],
    "text_speed": ["TEXT_SETS"],
    "notebooks": ["NOTEBOOKS"],
}
"""Environment variables, which the part's module explains."""


def main(chosen):
    if unknown := {*chosen} - {*PARTS}:
        sys.exit(f"no part is named {unknown.pop()}; choose among {', '.join(PARTS)}")
    for name in chosen or PARTS:
        if unset := [variable for variable in NEEDS.get(name, ()) if variable not in os.environ]:
            print(f"\n{name} is skipped: set {' and '.join(unset)} (see {PARTS[name]}.py)")
            continue
        rows = getattr(importlib.import_module(PARTS[name]), name)()
        header = next(rows)
        print(f"\n{name}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
        for cells in rows:
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
