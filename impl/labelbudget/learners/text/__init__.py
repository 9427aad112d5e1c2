"""Free text, as `labelspec.free_text` defines it. SciPy is imported only where there is some."""
