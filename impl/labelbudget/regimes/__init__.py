"""The regimes, with the splitting before them and the scoring after. Start with `steps`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
