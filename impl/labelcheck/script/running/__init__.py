"""Runs a script or a notebook many times, under an observer, without changing the user's files.

worker -> runner -> child -> notebook -> run -> sources
                          -> confinement, overlay, mirror
"""

from labelcheck.script.running.run import Observer, Run, RunResult
from labelcheck.script.running.runner import Runner
from labelcheck.script.running.sources import Source
from labelcheck.script.running.worker import in_worker

__all__ = ["Observer", "Run", "RunResult", "Runner", "Source", "in_worker"]
