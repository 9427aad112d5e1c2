"""Ways to disturb a case or to watch a subject, which laws share."""
