"""ASReview's default model, run by the Python of an environment that has asreview.

It reads a JSON job from standard input, and prints each start's finds.
"""

import json
import sys

import numpy as np
import pandas as pd
from asreview import ActiveLearningCycle
from asreview.models.models import get_ai_config


def main(title, abstract, labels, starts, reads, batch):
    cycle, labels = (
        ActiveLearningCycle.from_meta(get_ai_config("elas_u4")["value"]),
        np.array(labels),
    )
    features = cycle.transform(pd.DataFrame({"title": title, "abstract": abstract})).tocsr()
    for known in starts:
        rows = np.array(known)
        while len(rows) < len(known) + reads:
            cycle.fit(features[rows], labels[rows])
            pool = np.setdiff1d(np.arange(len(labels)), rows)
            rows = np.append(rows, pool[cycle.rank(features[pool])[:batch]])
        print(labels[rows[len(known) :]].sum())


if __name__ == "__main__":
    main(**json.load(sys.stdin))
