"""The query laws, run on other libraries' strategies."""
