from labelbudget.cli import script

raise SystemExit(script())
