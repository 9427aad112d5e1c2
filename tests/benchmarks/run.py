"""Us beside the peers, as Markdown tables: python tests/benchmarks/run.py [PART ...]"""

import os
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))
os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)  # For joblib's workers.


def main(chosen):
    import campaigns
    import evaluate_quality
    import evaluate_speed
    import fieldwork
    import free_text
    import holding_out
    import intervals
    import quality
    import reading
    import refusing
    import script_speed
    import speed

    every = (
        campaigns.finds, campaigns.known_cases, fieldwork.audits, fieldwork.rules,
        fieldwork.outlooks, quality.accuracy,
        quality.final_learner, evaluate_quality.winners, holding_out.entities,
        holding_out.independence, holding_out.targeting, intervals.coverage,
        speed.studies, speed.visits, campaigns.list_options, speed.evaluations,
        evaluate_speed.predictions, holding_out.search_time, reading.reading, speed.loops,
        refusing.refusals, script_speed.scripts, speed.starts, speed.scaling,
        free_text.text_finds, free_text.text_noise, free_text.text_speed,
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
