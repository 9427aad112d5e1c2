"""Runs a script or a notebook, watches it, and runs it again with its held-out rows changed.

examining -> worker -> judging -> runs -> one_run -> watching, safety -> records, snapshots
"""
