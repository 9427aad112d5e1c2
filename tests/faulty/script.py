"""A script that breaks each of its laws."""

from pathlib import Path

from faulty import caught_by

caught_by(
    "script_fits_only_on_train_rows",
    "script_treats_held_out_rows_one_by_one",
    "script_predicts_without_own_or_later_labels",
    "script_scores_only_unseen_rows",
    "script_holds_out_new_rows",
    "script_uses_only_bought_labels",
    "script_keeps_to_its_budget",
    "script_chooses_without_held_out_scores",
)(Path(__file__).parents[1] / "scripts" / "every_leak.py")
