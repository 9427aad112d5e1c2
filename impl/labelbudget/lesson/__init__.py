"""The built-in lesson: its tables for any seed, and its claims put to the test."""

from labelspec.lesson_data import lesson_split, subscriber_table

__all__ = ["lesson_split", "subscriber_table"]
