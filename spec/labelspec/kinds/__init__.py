"""The kinds of subject: for each, its cases and its interface."""
