"""Checks and queries that several rules share. Nothing here registers a rule."""
