"""Which of a table's rows may be scored, and how they must be held out for a fair score."""
