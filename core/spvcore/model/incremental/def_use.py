"""Maintains the def-use chains: the definition, occurrences and annotations of each symbol."""

from bisect import insort
from collections import defaultdict
from itertools import chain
from operator import attrgetter

from ...grammar import Op
from ..nodes import Instruction, Symbol, get_order_key
from ..opcodes import DIRECT_OR_GROUP_DECORATE_OPS, GROUP_DECORATE_OPS
from .changes import ChangeKind, Changes

_ANNOTATION_OPS = DIRECT_OR_GROUP_DECORATE_OPS | {
    Op.Name,
    Op.MemberName,
    Op.EntryPoint,
    Op.ExecutionMode,
    Op.ExecutionModeId,
    Op.TypeForwardPointer,
}

_get_ids = attrgetter("ids")


class DefUseIndex:
    def __init__(self) -> None:
        self.by_op: defaultdict[str, set[Instruction]] = defaultdict(set)

    def replace_instructions(
        self, removed: list[Instruction], added: list[Instruction], changes: Changes
    ) -> set[Symbol]:
        """Unlink `removed` and link `added`. Return the symbols whose decorations or forward pointers changed."""
        annotated: set[Symbol] = set()
        by_op = self.by_op
        for inst in removed:
            by_op[inst.op].discard(inst)
            for symbol in inst.ids:
                symbol.occurrences.discard(inst)
            if inst.result:
                _remove_definition(inst.result, inst)
            if inst.op in _ANNOTATION_OPS:
                _update_annotations(inst, annotated, changes, is_added=False)
        for inst in added:
            by_op[inst.op].add(inst)
            for symbol in inst.ids:
                symbol.occurrences.add(inst)
            if (result := inst.result) is None:
                if inst.op in _ANNOTATION_OPS:
                    _update_annotations(inst, annotated, changes, is_added=True)
            elif result.definition is None:
                result.definition = inst
            else:
                _add_redefinition(result, result.definition, inst)
        changes[ChangeKind.OCCURRENCES].update(chain.from_iterable(map(_get_ids, chain(removed, added))))
        changes[ChangeKind.OPCODE].update(map(attrgetter("op"), chain(removed, added)))
        return _add_group_targets(annotated, changes)


def _remove_definition(symbol: Symbol, inst: Instruction) -> None:
    redefinitions = symbol.redefinitions
    if symbol.definition is inst:
        symbol.definition = redefinitions[0] if redefinitions else None
    if isinstance(redefinitions, list) and redefinitions:
        redefinitions.remove(symbol.definition if inst not in redefinitions else inst)


def _add_redefinition(symbol: Symbol, definition: Instruction, inst: Instruction) -> None:
    symbol.definition, redefinition = sorted((definition, inst))
    symbol.redefinitions = _insert_sorted(symbol.redefinitions, redefinition)


def _update_annotations(inst: Instruction, annotated: set[Symbol], changes: Changes, *, is_added: bool) -> None:
    for target in set(inst.ids) if inst.op in GROUP_DECORATE_OPS else inst.ids[:1]:
        if is_added:
            target.annotations = _insert_sorted(target.annotations, inst)
        elif isinstance(target.annotations, list) and inst in target.annotations:
            target.annotations.remove(inst)
        changes[ChangeKind.ANNOTATIONS].add(target)
        if inst.op in DIRECT_OR_GROUP_DECORATE_OPS or inst.op == Op.TypeForwardPointer:
            annotated.add(target)


def _insert_sorted(ordered: object, inst: Instruction) -> list[Instruction]:
    """Insert `inst` into `ordered` and return the list. To save memory, `ordered` starts as an empty tuple."""
    if not isinstance(ordered, list):
        return [inst]
    insort(ordered, inst, key=get_order_key)
    return ordered


def _add_group_targets(annotated: set[Symbol], changes: Changes) -> set[Symbol]:
    """Extend `annotated` with the targets of its decoration groups, and invalidate all their decorations."""
    for group in list(annotated):
        for inst in group.annotations:
            if inst.op in GROUP_DECORATE_OPS and inst.ids[0] is group:
                annotated.update(inst.ids)
    for symbol in annotated:
        symbol.invalidate_decorations()
    changes[ChangeKind.ANNOTATIONS] |= annotated
    return annotated
