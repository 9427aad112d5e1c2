"""Tests of the kind `script`."""
