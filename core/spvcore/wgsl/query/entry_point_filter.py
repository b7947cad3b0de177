"""Restricts the translator's view of a module to the entry point that `--entry-point` names.

Hiding the rest, rather than not printing it, keeps it out of the whole-module analyses too: a buffer that only another
entry point writes is read-only for this one.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ...grammar import Op
from ...model import Function, Instruction, Module


class EntryPointFilter(NamedTuple):
    name: str | None = None
    """None hides nothing. Entry points of several stages can share a name, and are then all selected."""
    hidden_functions: frozenset[Function] = frozenset()
    hidden_globals: frozenset[Instruction] = frozenset()
    """The other entry points, and the module-scope variables that the selected ones neither use nor list."""

    @staticmethod
    def from_module(module: Module) -> EntryPointFilter:
        if (name := module.settings.options.entry_point) is None:
            return EntryPointFilter()
        entries = {inst for inst in module.find_by_opcode(Op.EntryPoint) if _has_name_operand(inst)}
        selected = {entry for entry in entries if entry.operands[2] == name}
        reachable = set().union(*map(module.call_graph.get_reachable_functions, selected))
        used = set().union(*(entry.ids for entry in selected), *(function.references for function in reachable))
        functions = {inst.function for inst in module.find_by_opcode(Op.Function) if inst.function}
        variables = {inst for inst in module.find_by_opcode(Op.Variable) if not inst.function}
        unused_variables = {inst for inst in variables if inst.result not in used}
        return EntryPointFilter(
            name, frozenset(functions - reachable), frozenset(entries - selected | unused_variables)
        )

    def is_hidden(self, inst: Instruction) -> bool:
        return inst.function in self.hidden_functions or inst in self.hidden_globals

    def select_instructions(self, instructions: Iterable[Instruction]) -> Iterable[Instruction]:
        return instructions if self.name is None else [inst for inst in instructions if not self.is_hidden(inst)]

    def select_functions(self, functions: set[Function]) -> set[Function]:
        return functions if self.name is None else functions - self.hidden_functions


def _has_name_operand(entry: Instruction) -> bool:
    return not entry.template.is_malformed and len(entry.operands) > 2
