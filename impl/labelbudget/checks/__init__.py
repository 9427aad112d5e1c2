"""`check`: the laws, run on files and tables as users have them."""
