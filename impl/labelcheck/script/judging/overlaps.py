"""Rows, or copies of them, that were both fitted and scored. This needs no further run."""

import numpy as np
import pandas as pd

from labelcheck.script.judging.assessments import Assessment
from labelcheck.script.judging.findings import Finding, Inquiry, Remedy
from labelcheck.script.records import Traced
from labelcheck.text import counted
from labelspec.kinds.script import Leak


def judge(inquiry: Inquiry) -> None:
    inquiry.findings += [_overlap(each) for each in inquiry.tested if each.kind == "overlapping"]


def _overlap(each: Assessment) -> Finding:
    scored = f"the {counted(len(each.rows), 'row')} scored at {each.score.place}"
    fit = next((fit for fit in each.fits if np.isin(fit.rows, each.seen).any()), each.fits[-1])
    model = f"the {fit.model} fitted at {fit.place}"
    if maker := each.resampler or _copier(each):
        ids = np.unique(each.real(np.concatenate([each.rows, each.fitted])))
        deferred = frozenset([maker.site.id] if maker.role == "resamples" else [])
        remedy = Remedy(deferred=deferred, groups=pd.Series(ids, ids))
        detail = f"Rows are copied here, and {len(each.seen):,} of {scored} have a copy in {model}."
        if each.resampler:
            detail = (
                f"Rows made up here, and those they are made of, go to both {scored} and {model}."
            )
        return Finding(Leak(maker.site.place, "nothing", "seen rows", detail), each, remedy)
    sites = frozenset(each.first.nodes[fit.step].site.id for fit in each.fits)
    detail = f"{len(each.seen):,} of {scored} were fitted here."
    return Finding(Leak(fit.place, "nothing", "seen rows", detail), each, Remedy(sites))


def _copier(each: Assessment) -> Traced | None:
    """The step from which on the way to both sides holds the shared rows twice."""
    fitted = {node.step for node in each.first.ancestors(each.fits[-1].inputs)}
    path = each.first.row_path(each.score.labels)
    shared = np.unique(each.seen)
    twice = [
        it for it in path if it.step in fitted and np.isin(it.ids, shared).sum() >= 2 * len(shared)
    ]
    return twice[-1] if twice else None
