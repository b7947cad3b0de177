"""Rules for the operations that are specific to cooperative matrices."""

from ....grammar import Op
from ....model import Type
from ...checks.cooperative import (
    ACCUMULATOR,
    COLUMNS,
    KHR_MATRIX,
    ROWS,
    SCOPE,
    USE,
    USE_A,
    USE_B,
    expect_callback,
    expect_property,
    expect_use,
    get_matrix_constraint,
)
from ...checks.operands import expect_ieee, get_constant_type_operand
from ...codes import OPERAND_KIND, OPERAND_VALUE
from ...constraints import (
    INT32,
    RESULT,
    SAME_TYPE,
    UINT32,
    TypeConstraint,
    check_signature,
    match_component_type,
    match_type_opcode,
    match_width,
)
from ...formatting import format_type
from ...registry import rule
from ...views import InstructionView, RuleContext


def _match_exact_type(type: Type) -> TypeConstraint:
    return TypeConstraint(format_type(type), lambda other: other == type)


@rule(Op.CooperativeMatrixLengthKHR, Op.CooperativeMatrixLengthNV)
def check_matrix_length(inst: InstructionView, context: RuleContext) -> None:
    check_signature(inst, UINT32, get_matrix_constraint(inst))
    matrix = inst.operands[0]
    matrix.require_condition(matrix.is_type, "be a type", OPERAND_KIND, actual=f"{matrix} is a value")


@rule(Op.CooperativeMatrixMulAddKHR, Op.CooperativeMatrixMulAddNV)
def check_matrix_mul_add(inst: InstructionView, context: RuleContext) -> None:
    """A must be M x K, B must be K x N, and C and the Result Type must be M x N, all with the same Scope."""
    result = inst.result_type
    a, b, c = inst.operands[:3]
    for matrix in (result, a, b, c):
        matrix.expect(get_matrix_constraint(inst))
    if inst.op == Op.CooperativeMatrixMulAddKHR:
        for matrix, use in ((a, USE_A), (b, USE_B), (c, ACCUMULATOR)):
            expect_use(matrix, use, must_be_fixed=True)
    else:
        expect_ieee(result, a, b, c)
    for equal_properties in (
        [(result, SCOPE), (a, SCOPE), (b, SCOPE), (c, SCOPE)],
        [(result, ROWS), (a, ROWS), (c, ROWS)],
        [(result, COLUMNS), (b, COLUMNS), (c, COLUMNS)],
        [(a, COLUMNS), (b, ROWS)],
    ):
        for index, (matrix, property_index) in enumerate(equal_properties):
            for earlier, earlier_index in equal_properties[:index]:
                expect_property(matrix, property_index, earlier, earlier_index)


@rule(Op.CooperativeMatrixConvertNV, Op.CooperativeMatrixTransposeNV)
def check_matrix_conversion(inst: InstructionView, context: RuleContext) -> None:
    result, matrix = inst.result_type, inst.operands[0]
    is_transposed = inst.op == Op.CooperativeMatrixTransposeNV
    result.require_condition(inst.type.is_cooperative_matrix, "be a cooperative matrix")
    matrix.expect(match_type_opcode(inst.type.op))
    expect_property(matrix, SCOPE, result)
    expect_property(matrix, ROWS, result, COLUMNS if is_transposed else ROWS)
    expect_property(matrix, COLUMNS, result, ROWS if is_transposed else COLUMNS)
    uses = [get_constant_type_operand(type, USE) for type in (matrix.type, inst.type)]
    if is_transposed:
        expect_use(matrix, ACCUMULATOR)
        expect_use(result, USE_B)
        return
    if None not in uses:
        is_conversion = set(uses) in ({ACCUMULATOR, USE_A}, {ACCUMULATOR, USE_B})
        requirement = "be converted between the Use MatrixAccumulatorKHR and MatrixAKHR or MatrixBKHR"
        matrix.require_condition(
            is_conversion, requirement, actual=f"it is converted from Use {uses[0]} to Use {uses[1]}"
        )
    if inst.type.scalar.is_int and matrix.type.scalar.is_int:
        match_width(RESULT)(matrix)
    else:
        match_component_type(RESULT)(matrix)


@rule(Op.CooperativeMatrixReduceNV)
def check_matrix_reduction(inst: InstructionView, context: RuleContext) -> None:
    result = inst.result_type
    matrix, reduce, combine = inst.operands
    expect_use(result, ACCUMULATOR)
    expect_use(matrix, ACCUMULATOR)
    match_component_type(RESULT)(matrix)
    expect_property(matrix, SCOPE, result)
    modes = reduce.value
    reduce.require_condition(
        modes == {"2x2"} or (modes and "2x2" not in modes), "be 2x2, or any of Row and Column", OPERAND_VALUE
    )
    if modes == {"2x2"}:
        for index, noun in ((ROWS, "rows"), (COLUMNS, "columns")):
            source_size, result_size = (
                get_constant_type_operand(matrix.type, index),
                get_constant_type_operand(inst.type, index),
            )
            is_halved = source_size is None or result_size is None or source_size == 2 * result_size
            result.require_condition(
                is_halved, f"have half the {source_size} {noun} of {matrix}", actual=f"{result} has {result_size}"
            )
    elif len(modes) == 1:
        expect_property(matrix, ROWS if "Row" in modes else COLUMNS, result)
    component = inst.type.scalar
    expect_callback(combine, component, [_match_exact_type(component)] * 2)


@rule(Op.CooperativeMatrixPerElementOpNV)
def check_per_element_operation(inst: InstructionView, context: RuleContext) -> None:
    matrix, function, *extra_operands = inst.operands
    inst.result_type.expect(KHR_MATRIX)
    SAME_TYPE(matrix)
    component = inst.type.scalar
    parameters = [INT32, INT32, _match_exact_type(component)]
    for extra_operand in extra_operands:
        if extra_operand.type.op == Op.TypeCooperativeMatrixKHR:
            SAME_TYPE(extra_operand)
        parameters.append(_match_exact_type(component if extra_operand.type == inst.type else extra_operand.type))
    expect_callback(function, component, parameters)
