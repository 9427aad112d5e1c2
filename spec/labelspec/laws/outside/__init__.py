"""Laws of other people's queries, pipelines, learners, splitters and scripts."""
