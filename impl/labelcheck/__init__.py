"""Runs the laws on a subject: as a function that returns a report, or as pytest tests.

The public names are in `__init__.pyi`. They load when first used, as they need Hypothesis.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
