"""Merges two locals into one variable where one is copied to the other, and they never hold different live values.

This removes the copies that phis and `inout` arguments leave. The variable takes the name that the author gave to
either local; two that have different names are never merged.
"""

from dataclasses import dataclass

from ..ast.expressions import AddressOf, EvaluationStage, Identifier, Local, Storage, find_root_symbol
from ..ast.statements import Assignment, FunctionBody, Statement, iter_blocks
from .editing import remove_statements, replace_locals
from .liveness import compute_interference

_MAX_COPY_COUNT = 2048
"""Bounds the size of a set of locals, which keeps the pass linear."""


@dataclass(slots=True, eq=False)
class _Group:
    """Locals that become one variable."""

    members: list[Local]
    bits: int
    interference: int
    source_name: str


def coalesce_copies(function: FunctionBody) -> None:
    blocks = list(iter_blocks(function.statements))
    copies = _find_copies([statement for block in blocks for statement in block])[:_MAX_COPY_COUNT]
    if not copies:
        return
    copied = dict.fromkeys(local for copy in copies for local in copy)
    bits = {local: 1 << index for index, local in enumerate(copied)}
    interference = compute_interference(function.statements, dict(bits.items()))
    groups = {local: _Group([local], bit, interference[bit], local.source_name) for local, bit in bits.items()}
    for target, source in copies:
        smaller, larger = sorted((groups[target], groups[source]), key=lambda group: len(group.members))
        if _can_merge(smaller, larger):
            larger.members += smaller.members
            larger.bits |= smaller.bits
            larger.interference |= smaller.interference
            larger.source_name = larger.source_name or smaller.source_name
            groups.update(dict.fromkeys(smaller.members, larger))
    replacements: dict[Local, Local] = {}
    for group in set(groups.values()):
        if len(group.members) > 1:
            variable = min(group.members, key=_rank_name)
            variable.storage, variable.is_inlinable = Storage.FUNCTION, False
            variable.is_loop_carried = any(member.is_loop_carried for member in group.members)
            replacements |= {member: variable for member in group.members if member is not variable}
    for block in blocks if replacements else ():
        for statement in block:
            replace_locals(statement, replacements)
        remove_statements(block, {one for one in block if type(one) is Assignment and one.local and _is_self_copy(one)})


def _find_copies(statements: list[Statement]) -> list[tuple[Local, Local]]:
    """Return the target and source of each copy whose locals may be merged, unless they interfere."""
    assignments = [(local, one.value) for one in statements if type(one) is Assignment and (local := one.local)]
    copies = [
        (target, value.symbol)
        for target, value in assignments
        if type(value) is Identifier and type(value.symbol) is Local and _is_mergeable_copy(target, value.symbol)
    ]
    if not copies:
        return []
    # Liveness follows an address only as far as the call that it is an argument of.
    excluded = {find_root_symbol(value) for _, value in assignments if type(value) is AddressOf}
    # A use of a constant may need it to be one.
    excluded |= {
        local
        for local, value in assignments
        if local.storage is Storage.IMMUTABLE and value.stage is not EvaluationStage.RUNTIME
    }
    return [copy for copy in copies if excluded.isdisjoint(copy)]


def _is_mergeable_copy(target: Local, source: Local) -> bool:
    if any(local.is_declared or local.initializer for local in (target, source)) or target.type != source.type:
        return False
    # The name of a value would be misleading on a variable that only starts with that value.
    return source.storage is Storage.FUNCTION or source.source_name in ("", target.source_name)


def _can_merge(first: _Group, second: _Group) -> bool:
    if first is second or first.interference & second.bits or second.interference & first.bits:
        return False
    return first.source_name == second.source_name or not (first.source_name and second.source_name)


def _rank_name(local: Local) -> tuple[bool, int, str]:
    """An author's name comes first, and then the lowest number."""
    return not local.source_name, len(local.name), local.name


def _is_self_copy(assignment: Assignment) -> bool:
    return type(assignment.value) is Identifier and assignment.value.symbol is assignment.local
