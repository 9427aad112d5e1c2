"""The regimes side by side.

`planning` makes a plan of a user's choices, with `source` and `refusals`. `workers` runs each
`repeat` of it, on threads or by `forking`. `running` adds them up into `findings`, with `paired`
for the intervals. `results` shows those, through `answer`, `views`, `charts`, `readable` and
`export`.
"""
