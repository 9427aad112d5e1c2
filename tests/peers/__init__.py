"""The laws, run on other libraries' strategies and models."""
