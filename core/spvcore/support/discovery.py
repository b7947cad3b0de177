"""Imports every module of a package, so that a new rule or feature registers itself from its own file."""

import importlib
from functools import cache
from pathlib import Path

from .diagnostics import CODES, Code
from .messages import find_closest_match, format_suggestion, truncate_text


@cache
def import_submodules(package: str) -> None:
    """Import the public modules under `package`, sorted by path. pkgutil is avoided: it takes 7 ms to import."""
    root = Path(importlib.import_module(package).__path__[0])
    for path in sorted(root.rglob("[!_]*.py")):
        importlib.import_module(".".join([package, *path.relative_to(root).with_suffix("").parts]))


def find_code(name: str) -> Code | None:
    """Return the diagnostic code `name`. A code is registered on import, so import the likeliest package first."""
    for package in ("spvcore.wgsl" if name.startswith("wgsl-") else "spvcore.validation", "spvcore"):
        if name not in CODES:
            import_submodules(package)
    return CODES.get(name)


def describe_unknown_code(name: str) -> str:
    """Return the message for a `name` that `find_code` did not find."""
    return (
        f"'{truncate_text(name)}' is not a diagnostic code{format_suggestion(find_closest_match(name, sorted(CODES)))}"
    )
