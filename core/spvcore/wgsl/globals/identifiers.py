"""Turns SPIR-V names, which are any text and may repeat, into unique WGSL identifiers."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache

from ..ast.keywords import KEYWORDS, is_predeclared
from ..ast.unicode import can_continue_identifier
from ..printer.templates import is_instance_name

_GENERATED_NAME = re.compile(r"Stride\d+_.+|copy_logical.*")
"""The names of padding structs and of copy functions."""


@lru_cache(maxsize=1 << 16)
def sanitize_identifier(text: str) -> str:
    """Return the nearest identifier to `text`, or an empty string. It may be a keyword."""
    # glslang appends a function's parameter types after a parenthesis.
    name = text.partition("(")[0]
    if not can_continue_identifier(name):
        words = "".join(character if can_continue_identifier(character) else " " for character in name).split()
        name = "_".join(words)
    if name.startswith("__"):
        name = name.lstrip("_")
    if name in ("", "_"):
        return ""
    return name if name.isidentifier() else f"x_{name}"


def is_reserved(name: str) -> bool:
    return name in KEYWORDS or is_predeclared(name) or is_instance_name(name) or bool(_GENERATED_NAME.fullmatch(name))


@lru_cache(maxsize=1 << 16)
def make_declarable_name(text: str) -> str:
    """Return the nearest identifier to `text` that is not reserved, or an empty string."""
    name = sanitize_identifier(text)
    if _GENERATED_NAME.fullmatch(name):
        return f"x_{name}"
    return f"{name}_" if is_reserved(name) else name


def assign_unique_names[Owner: Hashable](
    requests: Iterable[tuple[Owner, str]], is_taken: Callable[[str], bool] = lambda _: False
) -> dict[Owner, str]:
    """The first owner to request a name gets it, and the others get it with a number."""
    names: dict[Owner, str] = {}
    assigned: set[str] = set()
    conflicting = []
    for owner, name in requests:
        if name in assigned or is_taken(name):
            conflicting.append((owner, name))
        else:
            names[owner] = name
            assigned.add(name)
    last_numbers: dict[str, int] = defaultdict(int)
    for owner, name in conflicting:
        prefix = name.rstrip("_")
        while name in assigned or is_taken(name):
            last_numbers[prefix] += 1
            name = f"{prefix}_{last_numbers[prefix]}"
        names[owner] = name
        assigned.add(name)
    return names


def get_copy_function_name(source: str, target: str) -> str:
    """Return a name that is unique to the pair of struct names `source` and `target`."""
    pair = f"{source}_to_{target}"
    is_ambiguous = pair.find("_to_") != pair.rfind("_to_")
    return f"copy_logical{len(source) if is_ambiguous else ''}_{pair}"
