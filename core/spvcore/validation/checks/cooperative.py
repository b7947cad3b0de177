"""Checks on cooperative matrix operands.

A *property* of a cooperative matrix is the Scope, Rows, Columns or Use operand of its type.
"""

from collections.abc import Sequence

from ...grammar import CORE, Op
from ...model import Type
from ...support.messages import pluralize
from ..constraints import (
    TypeConstraint,
    match_type_opcode,
)
from ..formatting import format_type
from ..views import InstructionView, OperandView
from .operands import (
    expect_definition,
    get_constant_type_operand,
    match_storage_class,
)

SCOPE, ROWS, COLUMNS, USE = 1, 2, 3, 4
"""Operand indexes in a cooperative matrix type."""
USE_A, USE_B, ACCUMULATOR = 0, 1, 2
KHR_MATRIX = match_type_opcode(Op.TypeCooperativeMatrixKHR)
NV_MATRIX = match_type_opcode(Op.TypeCooperativeMatrixNV)
_PROPERTIES = {SCOPE: "Scope", ROWS: "Rows", COLUMNS: "Columns", USE: "Use"}
SHARED_STORAGE = ("Workgroup", "StorageBuffer", "PhysicalStorageBuffer")
SHARED_MEMORY = match_storage_class(*SHARED_STORAGE)


def get_matrix_constraint(inst: InstructionView) -> TypeConstraint:
    """Return the matrix type constraint for `inst`, whose opcode has both an NV and a KHR form."""
    return KHR_MATRIX if inst.op.endswith("KHR") else NV_MATRIX


def expect_use(matrix: OperandView, use: int, *, must_be_fixed: bool = False) -> None:
    actual = get_constant_type_operand(matrix.expect(KHR_MATRIX), USE)
    name = CORE.get_kind("CooperativeMatrixUse").by_value[use].name
    description = f"{matrix.subject_type} has {'a specializable Use' if actual is None else f'the Use {actual}'}"
    matrix.require_condition(
        actual == use or (actual is None and not must_be_fixed), f"have the Use {name} ({use})", actual=description
    )


def expect_property(matrix: OperandView, index: int, other: OperandView, other_index: int | None = None) -> None:
    """Require property `index` of `matrix` to equal property `other_index` (by default the same) of `other`."""
    other_index = other_index or index
    actual, expected = (
        get_constant_type_operand(matrix.subject_type, index),
        get_constant_type_operand(other.subject_type, other_index),
    )
    if None not in (actual, expected) and actual != expected:
        matrix.require_condition(
            False,
            f"have {_PROPERTIES[index]} of {expected}, like the {_PROPERTIES[other_index]} of {other.spec.title}",
            actual=f"{format_type(matrix.subject_type)} has {actual}",
        )


def expect_callback(
    function: OperandView, return_type: Type, parameters: Sequence[TypeConstraint], *, or_more: bool = False
) -> None:
    """Require `function` to return `return_type` and take `parameters`, followed by any others if `or_more`."""
    expect_definition(function, function.op == Op.Function, "a function")
    signature = function.declared_type
    actual = f"{function} returns {format_type(signature.element)}"
    function.require_condition(
        signature.element == return_type, f"return {format_type(return_type)}, the component type", actual=actual
    )
    actual = f"{function} takes {len(signature.members)}"
    parameter_types = signature.members[: len(parameters)] if or_more else signature.members
    function.require_condition(
        len(parameter_types) == len(parameters), f"take {pluralize(len(parameters), 'parameter')}", actual=actual
    )
    for index, (constraint, type) in enumerate(zip(parameters, parameter_types, strict=True), 1):
        function.require_condition(
            constraint.matches(type),
            f"take {constraint.description} as parameter {index}",
            actual=f"it takes {format_type(type)}",
        )
