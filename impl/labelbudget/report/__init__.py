"""Results as text, as tables in a notebook and as a page."""

from labelbudget.report.page import draw

__all__ = ["draw"]
