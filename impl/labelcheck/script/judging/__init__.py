"""Decides which runs to make, and what their differences mean."""
