"""Queries that analyze the SPIR-V module for the translator. None of them builds WGSL."""
