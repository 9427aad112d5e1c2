"""A script that breaks each of its laws."""

from pathlib import Path

from faulty import caught_by

caught_by(
    "script_fits_only_on_train_rows",
    "script_treats_held_out_rows_one_by_one",
    "script_scores_only_unseen_rows",
    "script_chooses_without_held_out_scores",
)(Path(__file__).parents[1] / "scripts" / "four_leaks.py")
