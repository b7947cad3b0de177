"""Checks on operands that the extended sets and several extensions share."""

from collections.abc import Mapping

from ...grammar import Op
from ...model import SPEC_CONSTANT_OPS, IdInfo, Type
from ...support.diagnostics import Code
from ...support.messages import format_list, pluralize
from ..base_context import RuleAborted
from ..codes import OPERAND_KIND
from ..constraints import POINTER, OperandCheck, OperandChecks, TypeConstraint, apply_checks
from ..formatting import format_type
from ..views import InstructionView, OperandView
from .narrow_types import ENCODED_FLOAT

OPERAND_COUNT = Code(
    "operand-list-length",
    "A variable-length operand list has the wrong length. A type fixes that length, as a tensor's "
    "dimension count does for its indexes.",
)


def check_by_title(inst: InstructionView, checks: Mapping[str, OperandChecks]) -> None:
    """Apply to each id argument of `inst` the entry of `checks` for its name in the grammar, if there is one."""
    for operand in inst.arguments:
        if operand.is_id and operand.spec.title in checks:
            with inst.context.isolate_failure():
                apply_checks(checks[operand.spec.title], operand)


def get_defining_opcode(operand: OperandView) -> str:
    """Return the opcode, or the name of the extended instruction, that defines `operand`."""
    return operand.definition.name if operand.op in (Op.ExtInst, Op.ExtInstWithForwardRefsKHR) else operand.op


def expect_definition(operand: OperandView, condition: object, expected: str) -> None:
    """Unless `condition` is true, fail with the defining opcode of `operand`. `expected` is a noun phrase."""
    if not condition:
        operand.require_condition(
            False, f"be {expected}", OPERAND_KIND, actual=f"{operand} is the result of {get_defining_opcode(operand)}"
        )


def match_result_of(*ops: str) -> OperandCheck:
    return lambda operand: expect_definition(operand, operand.op in ops, f"the result of {format_list(ops)}")


def match_storage_class(*classes: str, vuid: str | None = None) -> OperandCheck:
    def check_operand(pointer: OperandView) -> None:
        storage_class = pointer.expect(POINTER).storage_class
        if storage_class not in classes:
            pointer.require_condition(
                False, f"point into {format_list(classes)}", actual=f"{pointer} points into {storage_class}", vuid=vuid
            )

    return check_operand


def check_pointee_is_result_type(pointer: OperandView) -> None:
    expected = pointer.inst.type
    pointer.require_condition(
        pointer.type.pointee == expected, f"be a pointer to {format_type(expected)}, the Result Type"
    )


def expect_ieee(*operands: OperandView) -> None:
    """Fail at the first of `operands` whose component type has an FP Encoding, such as bfloat16."""
    for operand in operands:
        scalar = operand.subject_type.scalar
        if scalar.encoding:
            operand.require_condition(
                False,
                "have IEEE 754 floating-point components",
                ENCODED_FLOAT,
                actual=f"{scalar} has the encoding {scalar.encoding}",
                advice="convert it with OpFConvert first",
            )


def match_array(length: int | None, element: TypeConstraint) -> TypeConstraint:
    """Match an OpTypeArray of `element`. A `length` of None matches any length."""
    elements = "whose elements are each" if length is None else f"of {pluralize(length, 'element')}, each"
    return TypeConstraint(
        f"an array {elements} {element.description}",
        lambda type: type.op == Op.TypeArray and length in (None, type.count) and element.matches(type.element),
    )


def get_constant_type_operand(type: Type, index: int) -> int | None:
    """Return the value of operand `index` of `type`, or None if it is absent or a specialization constant."""
    info = type.operands[index] if index < len(type.operands) else None
    return info.value if isinstance(info, IdInfo) and info.op not in SPEC_CONSTANT_OPS else None


def expect_count(inst: InstructionView, operands: list[OperandView], expected: int, noun: str, reason: str) -> None:
    """Fail unless there are `expected` `operands`: at the first excess one, or at the opcode if there are too few."""
    if len(operands) != expected:
        message = f"{inst.name} needs {pluralize(expected, noun)}, {reason}, but it has {len(operands)}"
        inst.context.report(operands[expected] if len(operands) > expected else inst, OPERAND_COUNT, message)
        raise RuleAborted
