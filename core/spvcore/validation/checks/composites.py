"""Checks on the constituents of a composite, shared by constants and OpCompositeConstruct."""

from collections.abc import Sequence

from ...grammar import Op
from ...model import Type
from ...support.diagnostics import Code
from ...support.messages import pluralize
from ..constraints import (
    TypeConstraint,
)
from ..formatting import format_type
from ..views import InstructionView, OperandView, RuleContext

CONSTITUENT_COUNT = Code(
    "constituent-count",
    "A composite has too many or too few constituents. Each member, element, column or component of the Result Type "
    "must be given exactly once.",
)
COMPOSITE = TypeConstraint(
    "a vector, matrix, sized array or struct",
    lambda type: (
        type.is_vector or type.is_matrix or type.is_struct or type.is_cooperative_matrix or type.op == Op.TypeArray
    ),
)


def get_constituent_noun(type: Type) -> str:
    if type.is_struct:
        return "member"
    if type.is_matrix:
        return "column"
    return "element" if type.is_array else "component"


def expect_constituent_count(inst: InstructionView, actual_count: int, expected: int | None) -> None:
    if expected is not None and actual_count != expected:
        type = inst.type
        count = pluralize(expected, get_constituent_noun(type))
        message = f"{inst.name} must have {count} for {format_type(type)}, but has {actual_count}"
        inst.fail(CONSTITUENT_COUNT, message, related=[(type, f"{type} is declared here")])


def expect_constituents(inst: InstructionView, constituents: Sequence[OperandView], *, is_counted: bool = True) -> None:
    """Require one constituent of the right type for each member, column, element or component of the Result Type."""
    type = inst.type
    if is_counted:
        expect_constituent_count(inst, len(constituents), 1 if type.is_cooperative_matrix else type.count)
    for index, constituent in enumerate(constituents):
        with inst.context.isolate_failure():
            expect_constituent(constituent, index)


def expect_constituent(constituent: OperandView, index: int) -> None:
    type = constituent.inst.type
    expected = type.members[index] if type.is_struct else type.element
    if constituent.type != expected:
        constituent.expect_type(expected, f"the type of {get_constituent_noun(type)} {index} of {type}")


def check_replicated_constituent(inst: InstructionView, context: RuleContext) -> None:
    """Value must have the type of every constituent of the Result Type."""
    type = inst.type
    if type.op == Op.TypeRuntimeArray and inst.op != Op.CompositeConstructReplicateEXT:
        return
    if type.op != Op.TypeTensorARM:
        inst.result_type.expect(COMPOSITE)
    else:
        inst.result_type.require_condition(type.operands[2:], "have a Shape", actual=f"{type} has none")
    for index in range(len(type.members) if type.is_struct else 1):
        expect_constituent(inst.arguments[0], index)
