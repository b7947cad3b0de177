"""The decorators that register rules, and the lookup of rules by opcode."""

import importlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from ..grammar import CORE, get_extended_set
from ..support.discovery import import_submodules
from .views import InstructionView, RuleContext

Rule = Callable[[InstructionView, RuleContext], None]
ModuleRule = Callable[[RuleContext], None]

_rules: defaultdict[tuple[str | None, str | None], list[Rule]] = defaultdict(list)
"""Keyed by extended instruction set (None for core) and opcode (None for all)."""
_module_rules: list[ModuleRule] = []
_grammar_rules: list[Rule] = []

_PRIORITY_MODULES = (
    # An undefined id or a misplaced instruction explains any other error at the same span.
    "ids",
    "control_flow.blocks",
    "layout",
    # An invalid storage class or data type explains a variable's missing decorations and capabilities.
    "memory.storage_classes",
    "memory.variables",
    # An invalid logical pointer explains a type mismatch in a memory instruction, but these have more specific errors.
    "control_flow.phis",
    "declarations.constants",
    "operations.composites",
    "operations.logic",
    "memory.logical_pointers",
    "memory.vulkan_variables",
)
"""The rule modules that load first, in this order. The others follow in alphabetical order."""


def rule(*ops: str | Iterable[str], extended: str | None = None) -> Callable[[Rule], Rule]:
    """Register the decorated function for each instruction with one of `ops`, or for all if `ops` is empty.

    If `extended` names an extended instruction set, `ops` are instruction names in that set.
    """
    names: list[str | None] = [name for op in ops for name in ([op] if isinstance(op, str) else op)]

    def register_rule(function: Rule) -> Rule:
        for name in names or [None]:
            _rules[extended, name].append(function)
        return function

    return register_rule


def grammar_rule(function: Rule) -> Rule:
    """Register `function` for all instructions, including those that `--grammar` adds, which get no other rule."""
    _grammar_rules.append(function)
    return rule()(function)


def module_rule(function: ModuleRule) -> ModuleRule:
    """Register `function` to run once for the module, and again whenever one of its dependencies changes."""
    _module_rules.append(function)
    return function


@cache
def _load_rules() -> None:
    for name in _PRIORITY_MODULES:
        importlib.import_module(f".rules.{name}", __package__)
    import_submodules(f"{__package__}.rules")


@cache
def get_rules(op: str | None, set_name: str | None = None, extended: str | None = None) -> tuple[Rule, ...]:
    """Return the rules for an instruction, general ones first: only the first error at a span is shown.

    If `op` is None, return only the general ones.
    """
    _load_rules()
    keys: list[tuple[str | None, str | None]] = [(None, None), (None, op)]
    if set_name:
        keys += [(set_name, None), (set_name, extended)]
    return tuple(dict.fromkeys(function for key in keys for function in _rules.get(key, ())))


def get_grammar_rules() -> tuple[Rule, ...]:
    _load_rules()
    return tuple(_grammar_rules)


def get_module_rules() -> list[ModuleRule]:
    _load_rules()
    return _module_rules


def find_unknown_opcodes() -> list[str]:
    """Return the opcodes that have a registered rule but are not in the grammar."""
    _load_rules()
    sets = {set_name: get_extended_set(set_name) if set_name else CORE for set_name, _ in _rules}
    return [name for set_name, name in _rules if name and name not in getattr(sets[set_name], "by_name", ())]
