"""A campaign's rounds, as a table and as charts for its report."""

from collections.abc import Sequence
from itertools import accumulate

from labelbudget.report.sections import Chart, Curve, Section
from labelspec.campaign import Outlook, Round


def rounds_section(rounds: Sequence[Round], outlook: Outlook | None) -> Section:
    header = ["Round", "Visits", "Finds", "Audit visits", "Audit finds", "Pending"]
    rows: list[list[float]] = [
        [it.visits, it.finds, it.audit_visits, it.audit_finds, it.pending] for it in rounds
    ]
    note = "Visits and finds include the audit's, which are random and tell how many remain."
    if outlook:
        header.append("Net return")
        for row, it in zip(rows, rounds, strict=True):
            row.append(it.finds * outlook.worth - it.visits * outlook.cost)
        note += f" A visit costs {outlook.cost:,.10g}, and a find is worth {outlook.worth:,.10g}."
    names = [*(str(it.number) for it in rounds), "All"]
    rows.append([*map(sum, zip(*rows, strict=True))])
    shown = [[f"{round(cell, 2):,.15g}" for cell in row] for row in rows]
    return Section(
        "Rounds", header, [[name, *row] for name, row in zip(names, shown, strict=True)], note
    )


def round_charts(rounds: Sequence[Round], outlook: Outlook | None) -> list[Chart]:
    visits = [0, *accumulate(it.visits for it in rounds)]
    if not visits[-1]:
        return []
    totals = [Curve("found", visits, [0, *accumulate(it.finds for it in rounds)], style="C0o-")]
    # Each round stands at the visits made by its end, so the two charts share an axis.
    searched = [
        (end, 100 * (it.finds - it.audit_finds) / (it.visits - it.audit_visits))
        for end, it in zip(visits[1:], rounds, strict=True)
        if it.visits > it.audit_visits
    ]
    rates = [
        Curve("targeted visits", [x for x, _ in searched], [y for _, y in searched], None, "C0o-")
    ]
    levels = []
    if audited := sum(it.audit_visits for it in rounds):
        levels.append(("random visits", sum(it.audit_finds for it in rounds) / audited, "C7-"))
    if outlook and outlook.cost < outlook.worth:
        levels.append(("break-even", outlook.cost / outlook.worth, "C3--"))
    for name, rate, style in levels:
        totals.append(Curve(name, [0, visits[-1]], [0, rate * visits[-1]], style=style))
        rates.append(Curve(name, [0, visits[-1]], [100 * rate] * 2, style=style))
    return [
        Chart("Finds against visits", "Visits so far", "Found so far", totals),
        Chart("Each round's rate", "Visits so far", "Finds in 100 visits", rates),
    ]
