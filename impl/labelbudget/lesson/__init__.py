"""The built-in lesson: its subscribers, its figures, and its claims put to the test."""
