"""The minimal implementation: the lesson's part of the spec in plain NumPy, written to be read.

Start with `regimes`, then `tree`, `kmeans` and `split`. `labelbudget` does the same fast, and more.
Any setting beyond the lesson's raises NotImplementedError.

    from labelminimal import run
    from labelspec import lesson, lesson_data

    outcome = run(lesson.REINFORCEMENT, lesson_data.lesson_split(), lesson.SEED)
    outcome.returns  # 4, 15, 23, 34, 53, 73
"""

from labelminimal.kmeans import cluster
from labelminimal.regimes import learn, run
from labelminimal.split import split_rows
from labelminimal.tree import fit_tree

__all__ = ["cluster", "fit_tree", "learn", "run", "split_rows"]
