"""Rules for type and constant declarations, and for the use of narrow types."""
