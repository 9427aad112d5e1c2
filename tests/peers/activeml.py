"""scikit-activeml's pool strategies as `query` subjects."""

import inspect

import numpy as np
from skactiveml import pool
from skactiveml.classifier import MixtureModelClassifier, ParzenWindowClassifier
from sklearn.mixture import GaussianMixture


def adapt(strategy, **settings):
    def query(X, labels, batch, seed):
        common = {"missing_label": -1, "random_state": seed}
        classes = list(range(max(2, labels.max() + 1)))

        def parzen(gamma=1.0):
            return ParzenWindowClassifier(classes=classes, metric_dict={"gamma": gamma}, **common)

        models = {"clf": parzen(), "estimator": parzen(), "ensemble": [parzen(0.1), parzen(1.0)]}
        models["discriminator"] = ParzenWindowClassifier(**common)
        if strategy is pool.FourDs:
            mixture = GaussianMixture(2, random_state=seed)
            models["clf"] = MixtureModelClassifier(mixture, classes=classes, **common)
        made = strategy(**_taken_by(strategy, {"classes": classes}), **settings, **common)
        return made.query(X, labels, batch_size=batch, **_taken_by(made.query, models))

    return query


def _taken_by(function, offered):
    return {
        name: one for name, one in offered.items() if name in inspect.signature(function).parameters
    }


def _wrapping(wrapper, **settings):
    def query(X, labels, batch, seed):
        common = {"missing_label": -1, "random_state": seed}
        inner = pool.UncertaintySampling(**common)
        clf = ParzenWindowClassifier(classes=np.arange(max(2, labels.max() + 1)), **common)
        return wrapper(inner, **settings, **common).query(X, labels, batch_size=batch, clf=clf)

    return query


def _classifies(member):
    """Not a function, the abstract base of the error reducers, or a strategy for regression."""
    return (
        inspect.isclass(member)
        and member is not pool.ExpectedErrorReduction
        and "reg" not in inspect.signature(member.query).parameters
    )


STRATEGIES = {name: adapt(one) for name, one in sorted(vars(pool).items()) if _classifies(one)}
STRATEGIES["SubSamplingWrapper"] = _wrapping(pool.SubSamplingWrapper, max_candidates=30)
STRATEGIES["ParallelUtilityEstimationWrapper"] = _wrapping(
    pool.ParallelUtilityEstimationWrapper, n_jobs=1
)
globals().update(STRATEGIES)  # So that `labelbudget check` and a reproduction can name each.
