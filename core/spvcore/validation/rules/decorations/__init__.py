"""Rules for annotation instructions and for the targets of decorations."""
