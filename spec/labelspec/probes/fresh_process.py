"""Moved."""

from labelspec.probes.environment import in_another_process as in_another_process
