"""Queries on a module that several editor features share. Positions here are in code points."""
