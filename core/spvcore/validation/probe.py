"""Runs the rules on a trial instruction that is not part of the module, to learn which operands they accept."""

from contextlib import suppress

from ..model import Instruction, Module
from ..syntax.expected_operands import EXTENDED_OPS
from .registry import get_rules
from .views import InstructionView, RuleContext


def probe_instruction(module: Module, inst: Instruction) -> set[int | None]:
    """Return the token indexes of the errors in `inst`, with None for an error at its opcode or elsewhere.

    Only the rules for its opcode run. `module` must be up to date, and is not modified.
    """
    imported_set = inst.operands[0].info.imported_set if inst.op in EXTENDED_OPS else None
    extended = inst.template.extended
    general_rules = get_rules("")
    context = RuleContext(module)
    view = InstructionView(inst, context)
    for rule in get_rules(inst.op, imported_set.name if imported_set else None, extended.name if extended else None):
        if rule not in general_rules:
            # Besides aborting, a rule can fail on `inst` because the module's indexes do not contain it.
            with suppress(Exception):
                rule(view, context)
    spans = (diagnostic.span for diagnostic in context.diagnostics if diagnostic.code.severity == "error")
    return {span.token_index if span.instruction is inst else None for span in spans}
