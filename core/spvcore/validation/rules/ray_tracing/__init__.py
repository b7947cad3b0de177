"""Ray pipelines, ray queries and hit objects."""
