"""Ranks the candidates for an id operand by running the validator's rules on the completed instruction.

The operands that are not yet written are filled with unknown ids, on which rules stop without an error.
"""

from enum import IntEnum
from itertools import islice

from ...model import IdInfo, Instruction, Module, Symbol
from ...syntax.templates import InstructionTemplate, ParsedOperand
from ...validation.probe import probe_instruction
from ..common.operands import OperandSlot, iter_operand_slots

MAX_PROBE_COUNT = 100
"""The number of distinct types that are probed for one request, which bounds its latency."""
MAX_VARIADIC_COUNT = 16
_PROBED_VALUES = range(16)
"""Covers most member indexes and every scope. Other constants share one probe per type."""


class OperandFit(IntEnum):
    ACCEPTED = 0
    UNCHECKED = 1
    ERROR_ELSEWHERE = 2
    """The rules report another token, which may be only because the instruction is incomplete."""
    REJECTED = 3


class OperandProbe:
    def __init__(self, module: Module, user: Instruction, slot: OperandSlot) -> None:
        self._module = module
        self._user = user
        self._token_index = slot.token_index
        self._candidate = Symbol("%candidate")
        self._fits: dict[tuple[object, ...], OperandFit] = {}
        self._trial, self._baseline_errors = self._choose_trial()

    def get_fit(self, symbol: Symbol) -> OperandFit:
        """Return how the rules judge `symbol`."""
        info = symbol.info
        if not (info.type or info.declared_type):
            return OperandFit.UNCHECKED
        value = info.value if info.value in _PROBED_VALUES else None
        key = (info.op, info.type, info.declared_type, value)
        if key not in self._fits:
            if len(self._fits) >= MAX_PROBE_COUNT:
                return OperandFit.UNCHECKED
            self._candidate.info = IdInfo(info.op, info.type, declared_type=info.declared_type, value=value)
            errors = probe_instruction(self._module, self._trial) - self._baseline_errors
            if self._token_index in errors:
                self._fits[key] = OperandFit.REJECTED
            else:
                self._fits[key] = OperandFit.ERROR_ELSEWHERE if errors else OperandFit.ACCEPTED
        return self._fits[key]

    def _choose_trial(self) -> tuple[Instruction, set[int | None]]:
        """Return the trial instruction whose operand count gives the fewest errors, and those errors.

        The count matters because rules such as OpFunctionCall's check it before any operand.
        """
        slots = []
        variadic_slots: list[OperandSlot] = []
        for slot in islice(iter_operand_slots(self._user), self._token_index + MAX_VARIADIC_COUNT):
            if slot.token_index <= self._token_index or not (slot.spec.quantifier or variadic_slots):
                slots.append(slot)
            elif slot.spec.quantifier == "?" and not slot.spec.kind.is_id:
                break
            else:
                variadic_slots.append(slot)
        trials = []
        # One more operand is tried first, because an access chain or an extraction that ends early has another type.
        for count in [1, 0, *range(2, len(variadic_slots) + 1)] if variadic_slots else [0]:
            trial = self._build_trial(slots + variadic_slots[:count])
            trials.append((trial, probe_instruction(self._module, trial)))
            if not trials[-1][1]:
                break
        return min(trials, key=lambda entry: len(entry[1]))

    def _build_trial(self, slots: list[OperandSlot]) -> Instruction:
        user = self._user
        written = user.template
        template = InstructionTemplate(written.tokens)
        template.op = written.op
        template.spec = written.spec
        template.extended = written.extended
        template.opcode_token_index = written.opcode_token_index
        template.result = written.result
        ids = [*user.ids]
        parsed = {operand.token_index: operand for operand in (written.result_type, *written.operands) if operand}
        for index, spec, parent_enumerant in slots:
            if index != self._token_index and index in parsed:
                template.add_operand(parsed[index])
            elif spec.kind.is_id:
                template.add_operand(ParsedOperand(spec, index, None, len(ids), parent_enumerant))
                ids.append(self._candidate if index == self._token_index else Symbol("%unknown"))
            else:
                template.add_operand(ParsedOperand(spec, index, 0, None, parent_enumerant, (0,)))
        trial = Instruction(template, ids, user.order_key)
        trial.function = user.function
        trial.block = user.block
        trial.layout_state = user.layout_state
        return trial
