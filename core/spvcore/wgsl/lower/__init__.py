"""Lowers instructions, control flow and entry points to statements."""

from . import atomics, barriers, calls, composites, discard, extended, images, loads, pointer_comparisons, subgroups

# Importing these registers their lowerings.
__all__ = [
    "atomics",
    "barriers",
    "calls",
    "composites",
    "discard",
    "extended",
    "images",
    "loads",
    "pointer_comparisons",
    "subgroups",
]
