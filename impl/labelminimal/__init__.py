"""The minimal implementation: the lesson's part of the spec, in plain NumPy."""
