"""Scripts with one leak each. They import only what they need, since each is run anew."""

from pathlib import Path

from faulty import caught_by

_SCRIPTS = Path(__file__).parents[1] / "scripts"

caught_by("script_fits_only_on_train_rows")(_SCRIPTS / "four_leaks.py")
caught_by("script_treats_held_out_rows_one_by_one")(_SCRIPTS / "four_leaks.py")
caught_by("script_scores_only_unseen_rows")(_SCRIPTS / "four_leaks.py")
caught_by("script_chooses_without_held_out_scores")(_SCRIPTS / "four_leaks.py")
