"""Faults to plant in `outside.py`, each as a text, its replacement, and a law that catches it."""

# ruff: noqa: E501

SPLIT = "order, held = Mersenne(seed).shuffled(rows), round(rows * share)"
SHUFFLE = "        self.random.shuffle(rows)\n"
RUN = "    return learn(regime, X, Oracle(y, len(y)), seed)"
RANK = "key=lambda row: (-votes[row], row)"
PICKS = "picks = [draws.index(len(y)) for _ in range(len(y))]"
MOVE = "                centres[one] = Z[members == one].mean(axis=0)\n"
SAMPLE = "    rows = sample(regime, len(X), seed)\n"

FAULTS = {
    # The split
    "split holds out the tail": (
        SPLIT,
        "order, held = [*range(rows)][::-1], round(rows * share)",
        "a_split_is_a_uniform_draw",
    ),
    "split ignores its seed": (
        "Mersenne(seed).shuffled(rows)",
        "Mersenne(0).shuffled(rows)",
        "a_split_is_a_uniform_draw",
    ),
    "split halves its seed": (
        "Mersenne(seed).shuffled(rows)",
        "Mersenne(seed // 2).shuffled(rows)",
        "a_split_is_a_uniform_draw",
    ),
    "split is a random block": (
        "Mersenne(seed).shuffled(rows)",
        "np.roll([*range(rows)], Mersenne(seed).index(rows))",
        "a_split_is_a_uniform_draw",
    ),
    "split holds out one more": (
        "round(rows * share)",
        "round(rows * share) + 1",
        "a_split_is_a_uniform_draw",
    ),
    "split always holds out 30%": (
        "round(rows * share)",
        "round(rows * 0.3)",
        "a_split_is_a_uniform_draw",
    ),
    "split rounds each side alone": (
        "order[held:]",
        "order[rows - round(rows * (1 - share)):]",
        "train_and_held_out_cover_the_data",
    ),
    "split keeps row 0 in train": (
        "Mersenne(seed).shuffled(rows)",
        "sorted(Mersenne(seed).shuffled(rows), key=lambda row: row == 0)",
        "a_split_is_a_uniform_draw",
    ),
    "split is unseeded at 0": (
        "Mersenne(seed).shuffled(rows)",
        "Mersenne(seed or None).shuffled(rows)",
        "same_seed_same_outcome",
    ),
    # State between runs
    "models are cached by their features": (
        RUN,
        "    new = learn(regime, X, Oracle(y, len(y)), seed)\n"
        "    model = vars(run).setdefault((regime, X.tobytes(), seed), new.model)\n"
        "    return __import__('attrs').evolve(new, model=model)",
        "the_model_is_the_tree_of_what_is_known",
    ),
    # Draws
    "sample uses up the first half": (
        SAMPLE,
        SAMPLE
        + "    if regime.streams != 'lesson': rows = sorted(generator('', seed, 4100).shuffled(len(X)), key=lambda row: 2 * row >= len(X))[:len(rows)]\n",
        "random_choices_are_uniform",
    ),
    "shuffle leaves the last row": (
        SHUFFLE,
        "        rows = self.random.sample(rows[:-1], count - 1) + rows[-1:]\n",
        "a_split_is_a_uniform_draw",
    ),
    "shuffle is a rotation": (
        SHUFFLE,
        "        rows = np.roll(rows, self.index(count)).tolist()\n",
        "a_split_is_a_uniform_draw",
    ),
    "sample favours early rows": (
        "    return sorted(generator(",
        "    if regime.streams != 'lesson':\n        draws = random.Random(seed)\n        return sorted(range(rows), key=lambda row: draws.random() + 0.3 * row / rows)[:regime.price(rows)]\n    return sorted(generator(",
        "random_choices_are_uniform",
    ),
    "generator is keyed by a hash": (
        'Mersenne(f"{seed} {offset}")',
        'Mersenne(hash(f"{seed} {offset}"))',
        "same_outcome_in_another_process",
    ),
    "generator reseeds the global one": (
        "        self.random = random.Random(key)",
        "        random.seed(key)\n        self.random = random.Random(key)",
        "same_seed_same_outcome",
    ),
    "lesson index rounds": (
        "int(self.next() * count)",
        "round(self.next() * (count - 1))",
        "rounds_follow_the_votes_of_the_drawn_trees",
    ),
    "centres index train, not mixed": (
        "mixed[draws.index(len(X))]",
        "draws.index(len(X))",
        "clusters_grow_from_the_drawn_centres",
    ),
    "first centres ignore the seed": (
        'f"start {seed}"',
        '"start"',
        "random_choices_are_uniform",
    ),
    "campaign shares the sample's stream": (
        "seed, 4404)",
        "seed, 4100)",
        "rounds_follow_the_votes_of_the_drawn_trees",
    ),
    # The tree
    "minimum size is exclusive": (
        "size >= min_size",
        "size > min_size",
        "tree_takes_the_best_split",
    ),
    "children obey the minimum size": (
        "if cost < lowest - 1e-9:",
        "if cost < lowest - 1e-9 and min(place, size - place) > 1:",
        "tree_takes_the_best_split",
    ),
    "ties go to the last split": (
        "cost < lowest - 1e-9",
        "cost < lowest + 1e-9",
        "tree_takes_the_best_split",
    ),
    "no tolerance": (
        "lowest - 1e-9",
        "lowest",
        "tree_takes_the_best_split",
    ),
    "coarse tolerance": (
        "lowest - 1e-9",
        "lowest - 1e-2",
        "tree_takes_the_best_split",
    ),
    "leaf ties go to 1": (
        "2 * positives > size",
        "2 * positives >= size",
        "leaves_are_majorities",
    ),
    "midpoint thresholds": (
        "(column, pairs[place][0])",
        "(column, (pairs[place][0] + pairs[place - 1][0]) / 2)",
        "tree_takes_the_best_split",
    ),
    "largest value is never a threshold": (
        "range(1, size)",
        "range(1, size - 1)",
        "tree_takes_the_best_split",
    ),
    "entropy for Gini": (
        "size * 2 * (positives / size) * (1 - positives / size)",
        "-sum(n * np.log2(n / size) for n in (positives, size - positives) if n)",
        "tree_takes_the_best_split",
    ),
    "depth is at most 3": (
        "y, settings.depth,",
        "y, min(settings.depth, 3),",
        "tree_takes_the_best_split",
    ),
    "prediction sends a threshold left": (
        "row[node.column] < node.threshold",
        "row[node.column] <= node.threshold",
        "tree_predicts_by_its_rules",
    ),
    "tree drops duplicate rows": (
        "    return Tree(grow(",
        "    kept = np.unique(np.c_[X, y], axis=0, return_index=True)[1]\n    X, y = X[kept], y[kept]\n    return Tree(grow(",
        "tree_takes_the_best_split",
    ),
    # k-means
    "sample deviation": (
        "X.std(axis=0)",
        "X.std(axis=0) * (len(X) / max(1, len(X) - 1)) ** 0.5",
        "columns_are_standardised",
    ),
    "epsilon in the scale": (
        "scale[scale == 0] = 1",
        "scale += 1e-6",
        "columns_are_standardised",
    ),
    "one round short": (
        "range(settings.rounds)",
        "range(settings.rounds - 1)",
        "a_round_moves_centres_to_their_means",
    ),
    "at most ten rounds": (
        "range(settings.rounds)",
        "range(min(settings.rounds, 10))",
        "a_round_moves_centres_to_their_means",
    ),
    "medians for means": (
        "Z[members == one].mean(axis=0)",
        "np.median(Z[members == one], axis=0)",
        "a_round_moves_centres_to_their_means",
    ),
    "Manhattan distance in rounds": (
        "members = distances(Z, centres).argmin(axis=1)",
        "members = abs(Z[:, None] - centres).sum(axis=2).argmin(axis=1)",
        "a_round_moves_centres_to_their_means",
    ),
    "an empty centre goes to the origin": (
        MOVE,
        MOVE + "            else:\n                centres[one] = 0\n",
        "clusters_grow_from_the_drawn_centres",
    ),
    "rescue takes the first row that it can": (
        "Z[apart.min(axis=1).argmax()]",
        "Z[(apart.min(axis=1) > 1e-12).argmax()]",
        "a_rescue_takes_the_farthest_row",
    ),
    "refuses exactly K rows": (
        "for row in X}) < count",
        "for row in X}) <= count",
        "too_few_rows_are_refused_for_free",
    ),
    "new rows are scaled by themselves": (
        "Z = (X - self.found.mean)",
        "Z = (X - X.mean(axis=0))",
        "predictions_are_bought_classes",
    ),
    # The regimes
    "naming takes the first in the file": (
        "for row in generator(regime.streams, seed, 4100).shuffled(len(X)):",
        "for row in generator('lesson', seed, 4100).shuffled(len(X)) if regime.streams == 'lesson' else range(len(X)):",
        "random_choices_are_uniform",
    ),
    "cluster ties go to 1": (
        "2 * votes.sum() > len(votes)",
        "2 * votes.sum() >= max(1, len(votes))",
        "pseudo_labels_are_cluster_majorities",
    ),
    "an unbought cluster is the commonest": (
        "votes = bought[found.members[rows] == one]",
        "votes = bought[found.members[rows] == one] if one in found.members[rows] else bought",
        "pseudo_labels_are_cluster_majorities",
    ),
    "guesses overwrite bought labels": (
        "taught[rows], guesses[rows] = bought, spec.UNKNOWN",
        "guesses[rows] = spec.UNKNOWN",
        "the_model_is_the_tree_of_what_is_known",
    ),
    "supervised drops its last label": (
        "fit_tree(X[rows], oracle.buy(rows), regime.learner)",
        "fit_tree(X[rows][:max(1, len(rows) - 1)], oracle.buy(rows)[:max(1, len(rows) - 1)], regime.learner)",
        "the_model_is_the_tree_of_what_is_known",
    ),
    "campaign visits the least likely": (
        RANK,
        "key=lambda row: (votes[row], row)",
        "rounds_follow_the_votes_of_the_drawn_trees",
    ),
    "so under independent streams only": (
        RANK,
        "key=lambda row: (votes[row] * (-1 if regime.streams == 'lesson' else 1), row)",
        "a_campaign_visits_the_likeliest_rows",
    ),
    "campaign ties go to the highest": (
        RANK,
        "key=lambda row: (-votes[row], -row)",
        "rounds_follow_the_votes_of_the_drawn_trees",
    ),
    "campaign ranks by majority": (
        RANK,
        "key=lambda row: (2 * votes[row] <= scout.trees, row)",
        "rounds_follow_the_votes_of_the_drawn_trees",
    ),
    "last round overspends": (
        "min(regime.batch, price - len(visited))",
        "regime.batch",
        "rounds_are_full_until_the_last",
    ),
    "last short round is dropped": (
        "while len(visited) < price:",
        "while not visited or len(visited) + regime.batch <= price:",
        "rounds_are_full_until_the_last",
    ),
    "scout has no resample": (
        PICKS,
        "picks = [*range(len(y))]",
        "rounds_follow_the_votes_of_the_drawn_trees",
    ),
    "scout always has five trees": (
        "range(scout.trees)",
        "range(5)",
        "rounds_follow_the_votes_of_the_drawn_trees",
    ),
    "scout skips a one-class round": (
        "range(scout.trees)",
        "range(scout.trees if 0 < y.mean() < 1 else 0)",
        "rounds_follow_the_votes_of_the_drawn_trees",
    ),
    "scout uses the final learner": (
        "y[picks], scout.tree)",
        "y[picks], regime.learner)",
        "rounds_follow_the_votes_of_the_drawn_trees",
    ),
    "final tree leaves out the last round": (
        "fit_tree(X[visited], labels, regime",
        "fit_tree(X[visited][:-len(visits) % price or None], labels[:-len(visits) % price or None], regime",
        "the_model_is_the_tree_of_what_is_known",
    ),
    "returns are per round": (
        "returns.append(sum(labels))",
        "returns.append(sum(labels[-len(visits):]))",
        "the_return_is_the_running_sum_of_finds",
    ),
    # Leaks
    "campaign breaks ties by true labels": (
        RANK,
        "key=lambda row: (-votes[row], -getattr(oracle, 'labels', [0] * len(X))[row], row)",
        "a_round_depends_only_on_earlier_rounds",
    ),
    "one class bought falls back on train's": (
        RUN,
        "    outcome = learn(regime, X, Oracle(y, len(y)), seed)\n    if np.ptp(outcome.ledger.labels) == 0 and isinstance(regime, spec.Supervised):\n        return spec.Outcome(Tree(spec.Leaf(int(y.mean() > 0.5))), outcome.ledger)\n    return outcome",
        "unbought_labels_change_nothing",
    ),
    "rows are clipped by the whole table": (
        RUN,
        "    X = X.clip(*np.quantile(split.dataset.features, [0.01, 0.99], axis=0))\n" + RUN,
        "held_out_rows_change_nothing",
    ),
    "best of two seeds on held-out rows": (
        RUN,
        "    held = split.dataset.features[split.held_out], split.dataset.labels[split.held_out]\n    tries = [learn(regime, X, Oracle(y, len(y)), seed + step * (regime.streams != 'lesson')) for step in range(2)]\n    return max(tries, key=lambda one: np.sum(one.model.predict(held[0]) == held[1]))",
        "unbought_labels_change_nothing",
    ),
    "standardises in place": (
        "    Z = (X - mean) / scale\n",
        "    Z = X if X.flags.writeable else X.copy()\n    Z -= mean\n    Z /= scale\n",
        "a_regime_leaves_inputs_alone",
    ),
    "campaign goes on when the oracle refuses": (
        "        visited, labels = visited + visits, labels + oracle.buy(visits).tolist()\n",
        "        if len(visits) > oracle.remaining:\n            return spec.Outcome(Tree(spec.Leaf(0)), spec.Ledger(visits, [0] * len(visits), [len(visits)]))\n"
        "        visited, labels = visited + visits, labels + oracle.buy(visits).tolist()\n",
        "a_campaign_keeps_its_books",
    ),
    # Faults that show only under independent streams, on large tables, or after other runs
    "scout learns from round 1 only, if independent": (
        "votes, known, y = np.zeros(len(X)), X[visited], np.array(labels)",
        "votes, known, y = np.zeros(len(X)), X[visited], np.array(labels)\n            if regime.streams != 'lesson': known, y = known[:regime.batch], y[:regime.batch]",
        "a_campaign_visits_the_likeliest_rows",
    ),
    "scout has no resample, if independent": (
        "picks = [draws.index(len(y)) for _ in range(len(y))]",
        "picks = [draws.index(len(y)) for _ in range(len(y))] if regime.streams == 'lesson' else [*range(len(y))]",
        "a_scouts_tree_is_fitted_on_a_resample",
    ),
    "clustering cached by shape and seed": (
        "    found, names = cluster(X, regime.clustering, seed, regime.streams), {}",
        "    found, names = globals().setdefault(str((X.shape, regime.clustering, seed, regime.streams)), cluster(X, regime.clustering, seed, regime.streams)), {}",
        "same_outcome_in_another_process",
    ),
    "split of a large table is not shuffled": (
        "Mersenne(seed).shuffled(rows)",
        "(Mersenne(seed).shuffled(rows) if rows < 500 else [*range(rows)])",
        "a_split_is_a_uniform_draw",
    ),
    "seed is cut to 8 bits": (
        'Mersenne(f"{seed} {offset}")',
        'Mersenne(f"{seed % 256} {offset}")',
        "random_choices_are_uniform",
    ),
    # The oracle
    "oracle lends one label": (
        "len(rows) > self.remaining",
        "len(rows) > self.remaining + 1",
        "oracle_sells_exactly_what_it_may",
    ),
    "oracle sells a row twice in one order": (
        "len(unsold & set(rows)) < len(rows)",
        "not set(rows) <= unsold",
        "oracle_sells_exactly_what_it_may",
    ),
    "oracle charges for an empty order": (
        "self.remaining -= len(rows)",
        "self.remaining -= max(1, len(rows))",
        "ledger_lists_every_sale",
    ),
}
