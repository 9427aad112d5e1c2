"""The regimes side by side.

`planning` makes a plan of a user's choices, with `source` and `refusals`. `workers` runs each
`repeat` of it, and `running` adds them up, with `paired` for the intervals, into `findings`.
`results` shows those, through `answer`, `views`, `charts`, `readable` and `export`.
"""
