"""Inside a run: notes its tables, fits and scores, and changes what it is told to."""
