"""The rule that only aggregate and pointer types can be declared more than once."""

from ....grammar import CORE, Op
from ....model import ARRAY_OPS, POINTER_OPS
from ....support.diagnostics import Code
from ...registry import module_rule
from ...views import InstructionView, RuleContext

DUPLICATE_TYPE = Code(
    "duplicate-type",
    "A type other than an array, struct or pointer is declared twice. Types are compared by id, so each such type "
    "must have exactly one.",
)

_REPEATABLE_TYPE_OPS = ARRAY_OPS | POINTER_OPS | {Op.TypeStruct, Op.TypeNodePayloadArrayAMDX}
_UNIQUE_TYPE_OPS = {spec.name for spec in CORE.by_opcode.values() if spec.declares_type} - _REPEATABLE_TYPE_OPS


@module_rule
def check_types_are_unique(context: RuleContext) -> None:
    # There is a query for each opcode, so that editing a type compares only the types with the same opcode.
    for op in context.find_repeated_opcodes(_UNIQUE_TYPE_OPS):
        for inst, first in context.run_query(_find_duplicates, op):
            with context.isolate_failure():
                _report_duplicate(inst, first, context)


def _find_duplicates(context: RuleContext, op: str) -> list[tuple[InstructionView, InstructionView]]:
    """Return each `op` instruction that has the operands of an earlier one, with the first of those."""
    first_by_operands: dict[tuple[object, ...], InstructionView] = {}
    duplicates = []
    for inst in context.find_by_opcode(op):
        if not inst.is_malformed:
            key = tuple([operand.symbol if operand.is_id else operand.value for operand in inst.operands])
            if (first := first_by_operands.setdefault(key, inst)) is not inst:
                duplicates.append((inst, first))
    return duplicates


def _report_duplicate(inst: InstructionView, first: InstructionView, context: RuleContext) -> None:
    # A repeat of the whole line is a redefinition, and is reported as one.
    if inst.result.symbol is first.result.symbol or context.has_extension("SPV_VALIDATOR_ignore_type_decl_unique"):
        return
    message = f"{inst.result} declares the same type as {first.result}; only arrays, structs and pointers may repeat"
    context.report(inst, DUPLICATE_TYPE, message, related=[(first.result, "first declared here")])
