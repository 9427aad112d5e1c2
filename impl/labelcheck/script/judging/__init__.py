"""After a run: follows its rows, asks for further runs, and says what they show."""
