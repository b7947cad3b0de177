"""Tracks hazards: text that can reference an id without appearing in the def-use chains.

An automated edit is withheld while a hazard could make it lose text or retarget an operand.
"""

import re
from collections.abc import Callable, Collection, Iterable
from enum import Enum

from ...model import ChangeKind, Changes, Instruction, Module
from ...support.messages import truncate_text
from ...syntax.lexer import is_string, is_unterminated
from ...syntax.templates import ID_PLACEHOLDER, UNKNOWN_OP, InstructionTemplate
from .descriptions import is_numeric_id

ID_PATTERN = re.compile(r"%\w+", re.A)


class Hazard(Enum):
    """Each value completes the sentence "line N has ..."."""

    UNCLOSED_STRING = "an unclosed string"
    RAW_ID = "a raw word that may be an id number"
    MALFORMED = "a malformed instruction"
    UNDEFINED_ID = "an undefined id"


def _has_unclosed_string(template: InstructionTemplate) -> bool:
    return bool(template.diagnostics) and any(map(is_unterminated, template.tokens))


def _has_raw_id(template: InstructionTemplate) -> bool:
    """A raw word that decodes as a literal or an enumerant, such as a NaN's bits, references nothing."""
    if not any(token.startswith("!") or token == UNKNOWN_OP for token in template.tokens):
        return False
    operands = filter(None, (template.result_type, template.result, *template.operands))
    return bool(template.diagnostics) or any(
        operand.spec.kind.is_id and template.tokens[operand.token_index] != ID_PLACEHOLDER for operand in operands
    )


_TEMPLATE_PREDICATES: dict[Hazard, Callable[[InstructionTemplate], bool]] = {
    Hazard.UNCLOSED_STRING: _has_unclosed_string,
    Hazard.RAW_ID: _has_raw_id,
    Hazard.MALFORMED: lambda template: template.is_malformed or template.is_unencodable,
}


class HazardIndex:
    """Updated incrementally, because editors request code actions after each keystroke. Needs an up-to-date module."""

    def __init__(self, module: Module, get_line_label: Callable[[int], str]) -> None:
        self._module = module
        self._get_line_label = get_line_label
        self._instructions: dict[Hazard, set[Instruction]] = {hazard: set() for hazard in _TEMPLATE_PREDICATES}
        self._index_instructions(module.instructions)
        module.listeners.append(self._apply_changes)

    def get_instructions(self, hazard: Hazard) -> Collection[Instruction]:
        if hazard is Hazard.UNDEFINED_ID:
            return [min(symbol.occurrences) for symbol in self._module.undefined_ids.symbols]
        return self._instructions[hazard]

    def describe_first(self, hazards: Iterable[Hazard]) -> str | None:
        """Describe the first instruction that has the first of `hazards` to occur, or return None."""
        for hazard in hazards:
            if instructions := self.get_instructions(hazard):
                return self._describe_line(min(instructions), hazard.value)
        return None

    def describe_rename_blocker(self, is_renamed: Callable[[str], bool], involves_numbers: bool) -> str | None:
        """Return why renaming the ids that satisfy `is_renamed` could miss a reference or edit a string, or None."""
        raw_ids = [Hazard.RAW_ID] if involves_numbers else []
        if reason := self.describe_first([Hazard.UNCLOSED_STRING, *raw_ids]):
            return reason
        for inst in sorted(self._instructions[Hazard.MALFORMED]):
            id_indexes = dict(inst.get_id_tokens())
            tokens = (token for index, token in enumerate(inst.template.tokens) if index not in id_indexes)
            names = (name for token in tokens if not is_string(token) for name in ID_PATTERN.findall(token))
            if name := next(filter(is_renamed, names), None):
                return self._describe_line(inst, f"{truncate_text(name)} in a malformed token")
        return None

    @property
    def is_id_order_significant(self) -> bool:
        """Whether reordering ids can retarget a raw word: the assembler numbers ids by their first occurrence."""
        if not self._instructions[Hazard.RAW_ID]:
            return False
        module = self._module
        return not (module.settings.options.preserve_numeric_ids and all(map(is_numeric_id, module.symbols)))

    def _describe_line(self, inst: Instruction, problem: str) -> str:
        return f"{self._get_line_label(self._module.source.get_line_number(inst))} has {problem}"

    def _apply_changes(self, changes: Changes) -> None:
        for instructions in self._instructions.values():
            instructions -= changes[ChangeKind.INSTRUCTION] | changes[ChangeKind.REMOVED]
        self._index_instructions(changes[ChangeKind.INSTRUCTION])

    def _index_instructions(self, instructions: Collection[Instruction]) -> None:
        templates = {inst.template for inst in instructions}
        for hazard, predicate in _TEMPLATE_PREDICATES.items():
            if matches := set(filter(predicate, templates)):
                self._instructions[hazard].update(inst for inst in instructions if inst.template in matches)
