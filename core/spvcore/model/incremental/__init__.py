"""Change tracking: keeps instructions, def-use chains and parents in sync with edits to the text."""
