"""Keeps a run from altering the user's files."""
