"""Generates the cases of the built-in kinds, in the form and size that a subject takes.

These are the `suit` and `simpler` of those kinds. They are kept out of the spec's `Kind` records,
which say only what a subject offers.
"""
