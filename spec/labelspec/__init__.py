"""What must be true of learning under a label budget.

Read in this order: `data`, `oracle`, `regimes`, `tree`, `learners`, `outcome`, then `laws`.
The public names are in `__init__.pyi`. They load when first used, as checking needs Hypothesis and
running a regime must not.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
