"""Versions of `next_visits` with one fault each."""

from pathlib import Path

import numpy as np
from attrs import evolve

from faulty import caught_by
from labelbudget import next_visits
from labelspec import InputError, Remaining

# The list


@caught_by("a_list_holds_what_may_be_visited")
def lists_skipped_rows(table, skip, **options):
    return next_visits(table, blank=skip, **options)


@caught_by("rows_that_share_an_id_are_visited_together")
def lists_a_cleared_id_again(table, **options):
    numbered = table | {"id": np.arange(len(table["id"])), "group": table["id"]}
    visits = next_visits(numbered, **options | {"group": "group"})
    return evolve(visits, ids=table["id"][[*visits.rows]].tolist())


@caught_by("reasons_name_what_raised_the_score")
def reasons_of_another_row(table, **options):
    visits = next_visits(table, **options)
    return evolve(visits, reasons=visits.reasons[::-1])


@caught_by("a_rule_leads_only_while_it_finds")
def follows_the_rule_for_ever(table, rule, **options):
    visits = next_visits(table, **options)
    if rule is None:
        return visits
    order = np.argsort(np.where(table["found"] == "", -table[rule], np.inf))
    return evolve(visits, rows=order[: len(visits.rows)])


@caught_by("one_bad_round_is_no_reason_to_stop")
def stops_after_a_bad_round(table, **options):
    visits = next_visits(table, **options)
    if visits.outlook and not visits.rounds[-1].finds:
        return evolve(visits, outlook=evolve(visits.outlook, verdict="unlikely"))
    return visits


# The audit


@caught_by("an_audit_is_a_uniform_sample")
def audits_the_best_scored(table, audit, **options):
    visits = next_visits(table, **options)
    return evolve(visits, audit_rows=visits.rows[:audit])


@caught_by("an_audit_goes_by_ids_alone")
def audits_by_position(table, **options):
    visits = next_visits(table | {"id": np.arange(len(table["id"]))}, **options)
    return evolve(visits, ids=table["id"][[*visits.rows]].tolist())


@caught_by("what_remains_is_unknown_without_an_audit", "the_interval_narrows_as_it_says")
def from_none_to_all(table, **options):
    counts = {"found": 0, "audited": 0, "undecided": 0, "visits_to_halve": None}
    everything = Remaining(low=0, high=len(table["id"]), **counts)
    return evolve(next_visits(table, **options), remaining=everything)


@caught_by("a_table_alone_gives_no_interval")
def trusts_the_table(table, **options):
    return next_visits(table, **options | {"none_removed": True})


@caught_by("the_interval_holds_however_often_one_looks")
def holds_in_four_campaigns_of_five(table, **options):
    visits = next_visits(table, **options)
    if visits.remaining and np.random.default_rng(options["seed"]).random() < 0.2:
        return evolve(visits, remaining=evolve(visits.remaining, low=0, high=0))
    return visits


@caught_by("the_interval_holds_however_often_one_looks")
def gives_an_80_percent_interval(table, **options):
    """The textbook's, from the same sample."""
    visits, blank = next_visits(table, **options), np.full(len(table["id"]), "")
    if not (left := visits.remaining):
        return visits
    sample = {"visits": left.audited, "audit": left.audited}
    rate = np.mean(
        table["found"][[*next_visits(table | {"found": blank}, **options | sample).rows]] == "yes"
    )
    margin = 1.28 * np.sqrt(rate * (1 - rate) * (1 / left.audited - 1 / len(blank)))
    low, high = (max(round((rate + end) * len(blank)) - left.found, 0) for end in (-margin, margin))
    return evolve(visits, remaining=evolve(left, low=low, high=high))


def _in_the_table(table, results):
    """The table with the worksheets' outcomes typed in, for the rows that it still has."""
    found = table["found"].copy()
    for sheet in results:
        for id, word in zip(sheet["id"], sheet["found"], strict=True):
            found[table["id"] == int(id)] = word
    return table | {"found": found}


@caught_by(
    "the_interval_holds_in_a_changing_table",
    "a_row_that_left_still_teaches_and_counts",
    "a_pending_row_is_not_listed_again",
    "results_that_disagree_are_refused",
)
def copies_results_into_the_table(table, results=(), **options):
    return next_visits(_in_the_table(table, results), none_removed=True, **options)


@caught_by("the_interval_holds_in_a_changing_table")
def takes_unfilled_rows_for_cleared(table, results=(), **options):
    filled = [sheet | {"found": [word or "no" for word in sheet["found"]]} for sheet in results]
    return next_visits(table, results=filled, **options)


# Worksheets


@caught_by("a_worksheet_is_the_list_with_its_cells")
def leaves_a_column_off_the_worksheet(table, **options):
    return next_visits({name: table[name] for name in table if name != "x3"}, **options)


@caught_by("a_worksheet_overwrites_nothing")
def replaces_the_file(table, worksheet, **options):
    Path(worksheet).unlink()
    return next_visits(table, worksheet=worksheet, **options)


@caught_by("results_teach_as_the_table_would")
def learns_from_added_columns(table, results=(), **options):
    for sheet in results:
        amounts = dict(zip(map(int, sheet["id"]), sheet["recovered"], strict=True))
        table = table | {"recovered": np.array([amounts.get(id, 0) for id in table["id"]])}
    return next_visits(table, results=results, keep=["recovered"] * len(results), **options)


@caught_by("each_round_counts_its_own_finds")
def counts_pending_rows_as_visits(table, **options):
    visits = next_visits(table, **options)
    rounds = [evolve(past, visits=past.visits + past.pending) for past in visits.rounds]
    return evolve(visits, rounds=rounds)


@caught_by("a_table_with_no_blank_is_a_question")
def answers_a_full_table(table, **options):
    try:
        return next_visits(table, **options)
    except InputError:
        return next_visits(table, blank="open", **options)
