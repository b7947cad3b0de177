"""Options, their command-line flags, and target environments."""
