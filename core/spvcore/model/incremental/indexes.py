"""Indexes of rare instructions and ids, so that a rule need not read every instruction of a common opcode."""

from collections import defaultdict
from collections.abc import Set

from ...grammar.names import Decoration
from ..nodes import Instruction, Symbol
from .changes import UNDEFINED_IDS, ChangeKind, Changes


class BuiltInIndex:
    """The OpDecorate instructions by BuiltIn. A malformed one may be meant as any, and has the key None."""

    def __init__(self) -> None:
        self._instructions_by_built_in: defaultdict[str | None, set[Instruction]] = defaultdict(set)
        self._built_in_by_instruction: dict[Instruction, str | None] = {}

    def has_decoration(self, built_in: str | None) -> bool:
        return bool(self._instructions_by_built_in.get(built_in))

    def apply_changes(self, changes: Changes, decorations: Set[Instruction]) -> None:
        """Update the index, and add the changed keys to `changes`. `decorations` is every OpDecorate of the module."""
        for inst in self._built_in_by_instruction.keys() & changes[ChangeKind.REMOVED]:
            built_in = self._built_in_by_instruction.pop(inst)
            self._instructions_by_built_in[built_in].remove(inst)
            changes[ChangeKind.BUILT_IN].add(built_in)
        for inst in decorations & changes[ChangeKind.INSTRUCTION]:
            template = inst.template
            is_indexed = template.is_malformed or template.operands[1].value == Decoration.BuiltIn
            if is_indexed and inst not in self._built_in_by_instruction:
                built_in = None if template.is_malformed else template.operands[2].value
                self._built_in_by_instruction[inst] = built_in
                self._instructions_by_built_in[built_in].add(inst)
                changes[ChangeKind.BUILT_IN].add(built_in)


class UndefinedIdIndex:
    """The ids that are used but have no definition."""

    def __init__(self) -> None:
        self.symbols: set[Symbol] = set()

    def find_users(self, candidates: set[Instruction]) -> list[Instruction]:
        """Return those of `candidates` that use an undefined id, in text order."""
        return sorted(set[Instruction]().union(*(symbol.occurrences & candidates for symbol in self.symbols)))

    def apply_changes(self, changes: Changes) -> None:
        """Update the index, and add UNDEFINED_IDS to `changes` if it changed."""
        changed = changes[ChangeKind.OCCURRENCES]
        old = self.symbols & changed
        new = {symbol for symbol in changed if symbol.definition is None and symbol.occurrences}
        if old != new:
            self.symbols ^= old ^ new
            changes[ChangeKind.MODULE].add(UNDEFINED_IDS)
