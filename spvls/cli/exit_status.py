"""The exit statuses. Of several, the greatest is the most severe."""

EXIT_SUCCESS = 0
EXIT_INVALID_INPUT = 1
EXIT_FAILURE = 2
"""The command could not run: a usage error, an invalid spvls.toml, or an I/O error."""

# As in a shell, 128 plus the number of the signal.
EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141
