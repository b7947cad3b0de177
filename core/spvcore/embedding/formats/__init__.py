"""One module for each host format, which calls `register_format`.

Every command imports all of them, so their regular expressions are compiled on first use.
"""
