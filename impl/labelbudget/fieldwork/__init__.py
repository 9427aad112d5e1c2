"""`next`: the reinforcement regime, with a person as the oracle."""
