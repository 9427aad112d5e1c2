"""The kind `study`: regimes compared over repeats."""

from labelspec.kind import Kind

STUDY = Kind("study", "The comparison of regimes over repeats.", may_be_incomplete=True)
