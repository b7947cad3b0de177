"""Built-in variables. Their requirements are listed in `checks.built_in_table`."""
