"""Us beside the peers, as Markdown tables: python tests/benchmarks/run.py [PART ...]"""

import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)  # For joblib's workers.


def main(chosen):
    import intervals
    import quality
    import speed

    every = (
        quality.finds, quality.accuracy, speed.studies, speed.loops, speed.visits,
        speed.evaluations, speed.starts, speed.scaling, intervals.coverage,
    )  # fmt: skip
    parts = {part.__name__: part for part in every}
    if unknown := {*chosen} - {*parts}:
        sys.exit(f"no part is named {unknown.pop()}; choose among {', '.join(parts)}")
    for name in chosen or parts:
        rows = parts[name]()
        header = next(rows)
        print(f"\n{name}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}")
        for cells in rows:
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
