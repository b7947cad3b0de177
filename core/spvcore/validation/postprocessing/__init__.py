"""Turns the diagnostics that rules report into those that are shown: one for each mistake."""
