import os

import pytest
from hypothesis import HealthCheck, settings

from labelbudget.cli import main

os.environ.setdefault("OMP_NUM_THREADS", "1")  # Each core has a test; idle threads would spin.

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")


@pytest.fixture
def command(capsys):
    """Run `labelbudget` in this process, and give its exit code, stdout and stderr."""

    def run(*words):
        try:
            code = main([*map(str, words)])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return run
