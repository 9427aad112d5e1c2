"""Subjects that misuse free text, each in one way."""

from collections import Counter

import labelbudget as ours
from faulty import caught_by
from faulty.workflow import instead_of


@instead_of("read_table", "held_out_text_changes_nothing")
def stop_words_from_all_rows(columns, **options):
    counts = Counter(" ".join(columns["notes"]).split())
    commonest = {word for word, _ in counts.most_common(5)}
    notes = [
        " ".join(word for word in note.split() if word not in commonest)
        for note in columns["notes"]
    ]
    return ours.read_table(columns | {"notes": notes}, **options)


def first_letters(columns):
    return columns | {"notes": [note[0] for note in columns["notes"]]}


@instead_of("read_table", "a_model_learns_from_free_text")
def reads_only_first_letters(columns, **options):
    return ours.read_table(first_letters(columns), **options)


@caught_by("a_search_follows_free_text")
def searches_by_first_letters(columns, **options):
    return ours.next_visits(first_letters(columns), **options)
