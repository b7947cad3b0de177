"""Selects the *active* grammar: the built-in one, or that of a `--grammar` directory.

It is state of the process, like the template caches that depend on it. A module activates its grammar before each
step of work, so modules with different grammars can alternate on one thread.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from .specs import CORE, EMPTY_TABLE, EXTENDED_SET_NAMES, InstructionSet, read_table
lazy from .directory import read_core_set, read_extended_sets

_NON_SEMANTIC_PREFIX = "NonSemantic."

grammar_listeners: list[Callable[[], None]] = []
"""Each is called when another grammar becomes active, to clear a cache."""


class Grammar:
    def __init__(self, directory: str | None) -> None:
        self.directory = directory
        self.core = read_core_set(Path(directory)) if directory else CORE
        self.sets_by_stem = read_extended_sets(Path(directory), self.core) if directory else {}


@cache
def load_grammar(directory: str | None) -> Grammar:
    """Return the grammar of `directory`, or the built-in one for None. Raises GrammarError."""
    return Grammar(directory)


_active = load_grammar(None)


def activate_grammar(directory: str | None) -> None:
    global _active
    if directory != _active.directory:
        _active = load_grammar(directory)
        for listener in grammar_listeners:
            listener()


def get_core_set() -> InstructionSet:
    """Return the core instructions of the active grammar. `CORE` has only the built-in ones."""
    return _active.core


def get_extended_set(name: str) -> InstructionSet | None:
    """Return the set that OpExtInstImport imports as `name`. An unknown non-semantic set has no named instructions."""
    for set_name, stem in EXTENDED_SET_NAMES.items():
        if name == set_name or (set_name.endswith(".") and name.startswith(set_name)):
            return _active.sets_by_stem.get(stem) or _load_built_in_set(set_name)
    # A JSON grammar does not state its import name. Its file's stem is that name, except for case and punctuation.
    spellings = {_normalize_set_name(name), _normalize_set_name(re.sub(r"\.\d{1,9}$", "", name))}
    for stem, instruction_set in _active.sets_by_stem.items():
        if stem not in EXTENDED_SET_NAMES.values() and _normalize_set_name(stem) in spellings:
            return instruction_set
    return _load_built_in_set(_NON_SEMANTIC_PREFIX) if name.startswith(_NON_SEMANTIC_PREFIX) else None


def _normalize_set_name(name: str) -> str:
    return re.sub("[-_.]", "", name.lower())


@cache
def _load_built_in_set(name: str) -> InstructionSet:
    stem = EXTENDED_SET_NAMES.get(name)
    return InstructionSet(name, read_table(stem) if stem else EMPTY_TABLE, CORE)


def describe_grammar() -> str:
    """Return a noun phrase for the active grammar, for a message about a name that it lacks."""
    if _active.directory:
        return f"the grammar in {_active.directory}"
    return f"the built-in grammar (SPIRV-Headers {_read_headers_version()}; --grammar DIR loads a newer one)"


@cache
def _read_headers_version() -> str:
    return str(read_table("version"))


def expand_capabilities(declared: Iterable[str]) -> frozenset[str]:
    """Return the `declared` capabilities and all that they implicitly declare."""
    capabilities, worklist = set(), list(declared)
    while worklist:
        name = worklist.pop()
        if name not in capabilities:
            capabilities.add(name)
            worklist += _active.core.get_kind("Capability").by_name[name].requirement.capabilities
    return frozenset(capabilities)
