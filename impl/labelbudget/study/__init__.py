"""The regimes side by side: `compare` plans a study, `running` runs it and `results` holds it."""
