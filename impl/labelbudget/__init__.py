"""One small implementation of `labelspec`, and the way to run it on a table of your own.

The minimal implementation is `learners` and `regimes`. The public names are in `__init__.pyi`.
Each is loaded when first used, so that a command pays only for the libraries that it needs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
