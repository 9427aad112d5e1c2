"""Tests of the machinery that runs the laws."""
