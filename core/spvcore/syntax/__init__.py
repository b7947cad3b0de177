"""The text buffer, lexer, parser and formatter of SPIR-V assembly. Nothing here resolves ids.

A *token* is a unit of text, and a *word* is 32 bits of a binary.
"""
