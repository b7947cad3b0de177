"""Rules for extended instruction sets."""
