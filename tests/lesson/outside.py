"""A sound implementation of the lesson that shares no code with ours, and differs where it may.

It has its own generators, oracle and models, an exact-count split and a plain `X.std()`.
"""

import random

import numpy as np

import labelspec as spec


class Lcg:
    def __init__(self, key):
        state = key % 2**32
        state = (state ^ state >> 16) * 2246822507 % 2**32
        state = (state ^ state >> 13) * 3266489909 % 2**32
        self.state = state ^ state >> 16

    def next(self):
        self.state = (self.state * 1664525 + 1013904223) % 2**32
        return self.state / 2**32

    def shuffled(self, count):
        keys = [self.next() for _ in range(count)]
        return sorted(range(count), key=keys.__getitem__)

    def index(self, count):
        return int(self.next() * count)


class Mersenne:
    def __init__(self, key):
        self.random = random.Random(key)

    def shuffled(self, count):
        rows = list(range(count))
        self.random.shuffle(rows)
        return rows

    def index(self, count):
        return self.random.randrange(count)


def generator(streams, seed, offset):
    return Lcg(seed + offset) if streams == "lesson" else Mersenne(f"{seed} {offset}")


def split_rows(rows, share, seed):
    order, held = Mersenne(seed).shuffled(rows), round(rows * share)
    return sorted(order[held:]), sorted(order[:held])


class Oracle:
    def __init__(self, labels, budget):
        self.labels, self.remaining, self.sales = list(labels), budget, []

    def buy(self, rows):
        if np.ndim(rows) != 1 or np.asarray(rows).dtype == bool:
            raise spec.RefusedSale("not a list of rows")
        rows = [int(row) for row in rows]
        unsold = set(range(len(self.labels))) - {row for sale in self.sales for row in sale}
        if len(rows) > self.remaining or len(unsold & set(rows)) < len(rows):
            raise spec.RefusedSale("not on sale")
        self.remaining -= len(rows)
        self.sales += [rows] if rows else []
        return np.array([self.labels[row] for row in rows], int)

    @property
    def ledger(self):
        rows = [row for sale in self.sales for row in sale]
        return spec.Ledger(rows, [self.labels[row] for row in rows], map(len, self.sales))


class Tree:
    def __init__(self, root):
        self.root = root

    def predict(self, X):
        return np.array([self.descend(self.root, row) for row in X], int)

    def descend(self, node, row):
        if isinstance(node, spec.Leaf):
            return node.value
        return self.descend(node.left if row[node.column] < node.threshold else node.right, row)


def gini(size, positives):
    return size * 2 * (positives / size) * (1 - positives / size)


def grow(X, y, depth, min_size):
    size, positives = len(y), int(y.sum())
    best, lowest = None, gini(size, positives)
    for column in range(X.shape[1] if depth > 0 and size >= min_size else 0):
        pairs, seen = sorted(zip(X[:, column].tolist(), y.tolist(), strict=True)), 0
        for place in range(1, size):
            seen += pairs[place - 1][1]
            if pairs[place][0] > pairs[place - 1][0]:
                cost = gini(place, seen) + gini(size - place, positives - seen)
                if cost < lowest - 1e-9:
                    best, lowest = (column, pairs[place][0]), cost
    if best is None:
        return spec.Leaf(int(2 * positives > size))
    mask = X[:, best[0]] < best[1]
    left, right = (grow(X[side], y[side], depth - 1, min_size) for side in (mask, ~mask))
    return left if left == right else spec.Branch(*best, left, right)


def fit_tree(X, y, settings):
    y = np.asarray(y)
    if not isinstance(settings, spec.TreeSettings) or y.dtype.kind == "f" or y.max() > 1:
        raise NotImplementedError
    return Tree(grow(np.asarray(X), y, settings.depth, settings.min_size))


def distances(Z, centres):
    return np.array([((Z - centre) ** 2).sum(axis=1) for centre in centres]).T


def cluster(X, settings, seed, streams="independent"):
    if settings.start != "any":
        raise NotImplementedError
    count = settings.clusters
    if len({tuple(row) for row in X}) < count:
        raise spec.TooFewDistinctRows("too few")
    mean, scale = X.mean(axis=0), X.std(axis=0)
    scale[scale == 0] = 1
    Z = (X - mean) / scale
    if streams == "lesson":
        mixed, draws = Lcg(seed + 4100).shuffled(len(X)), Lcg(seed + 4202)
        centres = Z[[mixed[draws.index(len(X))] for _ in range(count)]]
    else:  # A random start that the order of the first column decides, with no row twice.
        by_value = np.argsort(X[:, 0], kind="stable")
        centres = Z[by_value[Mersenne(f"start {seed}").shuffled(len(X))[:count]]]
    for _ in range(settings.rounds):
        members = distances(Z, centres).argmin(axis=1)
        for one in range(count):
            if (members == one).any():
                centres[one] = Z[members == one].mean(axis=0)
    rescued = 0
    while empty := set(range(count)) - set((apart := distances(Z, centres)).argmin(axis=1)):
        centres[max(empty)], rescued = Z[apart.min(axis=1).argmax()], rescued + 1
    return spec.Clustering(mean, scale, centres, apart.argmin(axis=1), apart.min(axis=1), rescued)


class Named:
    def __init__(self, found, names):
        self.found, self.names = found, names

    def predict(self, X):
        Z = (X - self.found.mean) / self.found.scale
        return np.array([self.names[one] for one in distances(Z, self.found.centres).argmin(1)])


def sample(regime, rows, seed):
    return sorted(generator(regime.streams, seed, 4100).shuffled(rows)[: regime.price(rows)])


def supervised(regime, X, oracle, seed):
    rows = sample(regime, len(X), seed)
    return spec.Outcome(fit_tree(X[rows], oracle.buy(rows), regime.learner), oracle.ledger)


def unsupervised(regime, X, oracle, seed):
    if regime.named_by != "random":
        raise NotImplementedError
    found, names = cluster(X, regime.clustering, seed, regime.streams), {}
    for row in generator(regime.streams, seed, 4100).shuffled(len(X)):
        if found.members[row] not in names:
            (names[found.members[row]],) = oracle.buy([row])
    return spec.Outcome(Named(found, names), oracle.ledger, found)


def semi_supervised(regime, X, oracle, seed):
    if regime.unbought_cluster != "zero" or regime.most_guesses is not None:
        raise NotImplementedError
    found, rows = cluster(X, regime.clustering, seed, regime.streams), sample(regime, len(X), seed)
    bought, guesses = oracle.buy(rows), np.zeros(len(X), int)
    for one in range(regime.clustering.clusters):
        votes = bought[found.members[rows] == one]
        guesses[found.members == one] = 2 * votes.sum() > len(votes)
    taught = guesses.copy()
    taught[rows], guesses[rows] = bought, spec.UNKNOWN
    if bought.max() > 1:
        raise NotImplementedError
    return spec.Outcome(fit_tree(X, taught, regime.learner), oracle.ledger, found, guesses)


def reinforcement(regime, X, oracle, seed):
    scout = regime.scout
    style = regime.aim, regime.opening, regime.ties, regime.positive, regime.known_cases
    if style != ("finds", "uniform", "first", 1, 0) or regime.presumption or regime.curiosity:
        raise NotImplementedError
    if not isinstance(scout, spec.Committee) or scout.linear_weight:
        raise NotImplementedError
    if (scout.columns, scout.votes, scout.thresholds) != ("all", "whole", "value"):
        raise NotImplementedError
    draws, price = generator(regime.streams, seed, 4404), regime.price(len(X))
    queue, visited, labels, returns = draws.shuffled(len(X)), [], [], []
    while len(visited) < price:
        if visited:
            votes, known, y = np.zeros(len(X)), X[visited], np.array(labels)
            for _ in range(scout.trees):
                picks = [draws.index(len(y)) for _ in range(len(y))]
                votes += fit_tree(known[picks], y[picks], scout.tree).predict(X)
            queue = sorted(set(range(len(X))) - set(visited), key=lambda row: (-votes[row], row))
        visits = queue[: min(regime.batch, price - len(visited))]
        visited, labels = visited + visits, labels + oracle.buy(visits).tolist()
        returns.append(sum(labels))
    model = fit_tree(X[visited], labels, regime.learner)
    return spec.Outcome(model, oracle.ledger, returns=returns)


STEPS = {
    spec.Supervised: supervised,
    spec.Unsupervised: unsupervised,
    spec.SemiSupervised: semi_supervised,
    spec.Reinforcement: reinforcement,
}


def learn(regime, X, oracle, seed):
    if type(regime) not in STEPS:
        raise NotImplementedError
    return STEPS[type(regime)](regime, X, oracle, seed)


def run(regime, split, seed):
    if split.dataset.groups is not None:
        raise NotImplementedError
    X, y = split.train_features, split.train_labels
    return learn(regime, X, Oracle(y, len(y)), seed)
