"""Laws of what we add: groups, time, the search, the workflow, studies and audits."""
