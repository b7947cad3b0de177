"""Merges consecutive stores to the components of one vector into one assignment.

The assignment writes every component, so some may be left unstored only where no other invocation can see the vector.
Stores to all members of a temporary struct, which is how glslang converts between layouts, are merged likewise.
"""

from dataclasses import dataclass, field

from ..ast.constructors import make_composite, make_swizzle
from ..ast.expressions import (
    Call,
    Effect,
    Expression,
    Identifier,
    Local,
    MemberAccess,
    Storage,
    Swizzle,
    find_root_symbol,
    is_shared_symbol,
    iter_nodes,
)
from ..ast.statements import Assignment, FunctionBody, Statement, iter_blocks
from ..ast.types import TypeKind

_MAX_MEMBER_COUNT = 16


@dataclass(slots=True)
class _StoreGroup:
    composite: Expression
    stores: dict[int, Assignment] = field(default_factory=dict)
    """By part index, in order of execution."""


def merge_component_stores(function: FunctionBody) -> None:
    extractions: dict[object, Assignment] = {}
    blocks = list(iter_blocks(function.statements))
    if len([one for block in blocks for one in block if type(one) is Assignment and one.target.operands]) < 2:
        return
    for block in blocks:
        merged: set[Statement] = set()
        for group in _find_store_groups(block, extractions):
            if len(group.stores) > 1:
                merged.update(_merge_group(group, extractions))
        if merged:
            block[:] = [statement for statement in block if statement not in merged]


def _find_store_groups(block: list[Statement], extractions: dict[object, Assignment]) -> list[_StoreGroup]:
    """Also add each unnamed value that is a component of an immutable vector to `extractions`, by its local."""
    groups: list[_StoreGroup] = []
    group = None
    for statement in block:
        if type(statement) is not Assignment:
            group = None
        elif statement.target.operands and (index := _find_part_index(statement.target)) is not None:
            composite = statement.target.operands[0]
            is_next = group and group.composite == composite and index not in group.stores
            if not (group and is_next and _is_unaffected_by_store(statement.value, composite)):
                groups.append(group := _StoreGroup(composite))
            group.stores[index] = statement
        elif (local := statement.local) and local.storage is Storage.IMMUTABLE:
            value = statement.value
            if type(value) is Swizzle and local.is_inlinable and _is_immutable_local(value.operands[0]):
                extractions[local] = statement
            if group and not _is_unaffected_by_store(value, group.composite):
                group = None
        else:
            group = None
    return groups


def _find_part_index(target: Expression) -> int | None:
    if type(target) is Swizzle:
        return target.components[0]
    if type(target) is MemberAccess and type(struct := target.operands[0]) is Identifier:
        is_temporary = type(struct.symbol) is Local and not struct.symbol.source_name
        if is_temporary and struct.type.kind is TypeKind.STRUCT and len(struct.type.members) <= _MAX_MEMBER_COUNT:
            return [member.name for member in struct.type.members].index(target.member)
    return None


def _is_immutable_local(node: Expression) -> bool:
    return type(node) is Identifier and type(node.symbol) is Local and node.symbol.storage is Storage.IMMUTABLE


def _is_unaffected_by_store(value: Expression, target: Expression) -> bool:
    """Return whether evaluating `value` commutes with a store to `target`."""
    root = find_root_symbol(target)
    for node in iter_nodes(value):
        if type(node) is Call and node.effect not in (Effect.NONE, Effect.CONVERGENT):
            return False
        if type(node) is Identifier and node.symbol.storage is not Storage.IMMUTABLE:
            is_local = root and Storage.FUNCTION in (root.storage, node.symbol.storage)
            if node.symbol == root or not is_local:
                return False
    return True


def _merge_group(group: _StoreGroup, extractions: dict[object, Assignment]) -> list[Assignment]:
    """Make the last store of `group` assign the whole composite. Return the stores that this makes redundant."""
    composite, root = group.composite, find_root_symbol(group.composite)
    values, sources = {}, []
    for component, store in group.stores.items():
        extraction = extractions.get(store.value.symbol) if type(store.value) is Identifier else None
        values[component] = (extraction or store).value
        sources += [*store.sources, *(extraction.sources if extraction else ())]
    if len(values) < composite.type.part_count:
        if composite.type.kind is not TypeKind.VECTOR:
            return []
        # Unrelated scalars read better as separate stores than among the components that are kept.
        bases = [value.operands[0] if type(value) is Swizzle else value for value in values.values()]
        if root is None or is_shared_symbol(root) or any(base != bases[0] for base in bases):
            return []
    *redundant, last = group.stores.values()
    parts = [values.get(index) or make_swizzle(composite, [index]) for index in range(composite.type.part_count)]
    last.sources, last.target, last.value = sources, composite, make_composite(composite.type, parts)
    return redundant
