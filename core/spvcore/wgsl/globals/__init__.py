"""Queries that translate what a module declares outside its functions: names, types, constants and bindings."""
