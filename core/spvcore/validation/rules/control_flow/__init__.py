"""Blocks, the branches between them, and the constructs that they form."""
