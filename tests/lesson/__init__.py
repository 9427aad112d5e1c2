"""The lesson: its figures, and the core laws on implementations other than the tuned one."""
