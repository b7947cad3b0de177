"""Rules for variables, pointers and memory instructions."""
