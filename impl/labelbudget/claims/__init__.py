"""The claims of `labelspec.claims`, put to the test."""
