"""Entry points and their execution modes."""
