"""Records what a script does to its rows, from inside its process."""
