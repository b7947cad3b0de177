"""The kinds of dependency that a query can have, and which of them each change to a module invalidates."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Set
from itertools import chain
from typing import Any

from ...grammar import Op
from ...model import UNKNOWN, ChangeKind, Changes, Instruction, Symbol

DEFINITION = "definition"
"""The definition and IdInfo of an id."""
SYMBOL = "symbol"
"""The definition, IdInfo and annotations of an id."""
USERS = "users"
"""The instructions that use an id."""
BODY = "body"
"""The instructions of a function, with all that is known of their operands and results."""
LOCAL_NAMES = "local names"
"""The named ids that a function defines."""
OPCODE = "opcode"
"""The instructions with any of a tuple of opcodes, with all that is known of their operands."""
GLOBALS = "globals"
"""The functions and module-level definitions with any of a tuple of opcodes."""
MODULE = "module"
"""One of the subjects of `ChangeKind.MODULE`, or one of the two below."""
CALL_GRAPH, VALIDITY = "call graph", "validity"


def is_named(symbol: Symbol) -> bool:
    """Return whether the author named `symbol`, with OpName or by spelling it with a word."""
    if not symbol.name[1:].isdigit():
        return True
    return bool(symbol.annotations) and any(inst.op == Op.Name for inst in symbol.annotations)


def _collect_definitions(symbols: Iterable[Symbol]) -> set[Instruction]:
    """Includes redefinitions, as one of those may have been the definition before the edit."""
    return {inst for symbol in symbols if symbol.definition for inst in (symbol.definition, *symbol.redefinitions)}


def convert_changes(changes: Changes) -> Changes:
    """Return the dependencies that the module's `changes` invalidate."""
    removed: set[Instruction] = changes[ChangeKind.REMOVED]
    instructions: set[Instruction] = changes[ChangeKind.INSTRUCTION] | removed
    defined: set[Symbol] = changes[ChangeKind.DEFINITION]
    annotated: set[Symbol] = changes[ChangeKind.ANNOTATIONS]

    invalidated: Changes = defaultdict(set)
    invalidated[DEFINITION] = defined | {inst.result for inst in instructions}
    invalidated[SYMBOL] = invalidated[DEFINITION] | annotated
    invalidated[USERS] = changes[ChangeKind.OCCURRENCES]
    invalidated[OPCODE] = changes[ChangeKind.OPCODE] | {inst.op for inst in instructions}

    affected = instructions | _collect_definitions(defined | annotated | changes[ChangeKind.OCCURRENCES])
    # Users see a new definition through its IdInfo, but all unknown ids share one IdInfo.
    affected.update(*(symbol.occurrences for symbol in defined if symbol.info is UNKNOWN))
    # A call uses a function without changing its body.
    invalidated[BODY] = {inst.function for inst in affected if inst.op != Op.Function or inst in instructions}
    invalidated[BODY] |= changes[ChangeKind.CFG]

    renamed = _collect_definitions(annotated) | _collect_definitions(filter(is_named, defined))
    renamed |= {inst for inst in removed if inst.result and is_named(inst.result)}
    invalidated[LOCAL_NAMES] = {inst.function for inst in renamed}

    invalidated[MODULE] = set(changes[ChangeKind.MODULE])
    redefined = chain(_collect_definitions(defined), removed)
    invalidated[GLOBALS] = {
        inst.op for inst in redefined if inst.result and (inst.function is None or inst.op == Op.Function)
    }
    if changes[ChangeKind.REACHABILITY] or changes[ChangeKind.REFERENCES]:
        invalidated[MODULE].add(CALL_GRAPH)
    return invalidated


def select_changed_subjects(kind: str, subjects: Set[Any], changed: set[Any]) -> Iterable[Hashable]:
    """Return the `subjects` of a `kind` of dependency that `changed`, from `convert_changes`, invalidates."""
    if kind in (OPCODE, GLOBALS):
        return [ops for ops in subjects if not changed.isdisjoint(ops)]
    return subjects & changed
