"""How the cases of each built-in kind are made and shrunk, by the kind's name."""

from labelcheck.inputs import cv, learner, pipeline, query, splitter
from labelcheck.shrinking import simpler_table_case

SUIT = {
    "cv": cv.case_maker,
    "learner": learner.case_maker,
    "pipeline": pipeline.case_maker,
    "query": query.case_maker,
    "splitter": splitter.case_maker,
}

SIMPLER = {**dict.fromkeys(SUIT, simpler_table_case), "splitter": splitter.simpler}
