"""The interface variables of entry points."""
