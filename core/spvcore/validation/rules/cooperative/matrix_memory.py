"""Rules for loads and stores of cooperative matrices."""

from ....grammar import CORE, Op
from ...checks.cooperative import COLUMNS, ROWS, SHARED_MEMORY, SHARED_STORAGE, get_matrix_constraint
from ...checks.memory_operands import check_memory_operands, get_memory_masks
from ...checks.operands import OPERAND_COUNT, check_by_title, get_constant_type_operand, match_storage_class
from ...checks.scopes import require_operand_capability
from ...codes import OPERAND_VALUE
from ...constraints import BOOL, FLOATS, INT, INTS, POINTER, OperandChecks, TypeConstraint, check_constant
from ...formatting import format_type
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

_ACCESS_OPS = (
    Op.CooperativeMatrixLoadKHR,
    Op.CooperativeMatrixStoreKHR,
    Op.CooperativeMatrixLoadNV,
    Op.CooperativeMatrixStoreNV,
)

_NUMERIC_POINTER = TypeConstraint(
    "a pointer to integer or floating-point scalars or vectors",
    lambda type: type.op == Op.TypeUntypedPointerKHR or (INTS | FLOATS).matches(type.pointee),
)
_BLOCK_ROWS, _BLOCK_ROW_BITS = 4, 128
"""The size of a block in Arm's interleaved layouts."""


def _check_matrix_pointer(pointer: OperandView) -> None:
    pointer.expect(POINTER)
    if pointer.inst.op.endswith("NV"):
        SHARED_MEMORY(pointer)
    elif pointer.context.env.is_vulkan:
        match_storage_class(*SHARED_STORAGE, vuid="StandaloneSpirv-OpCooperativeMatrixLoadKHR-08973")(pointer)
    pointer.expect(_NUMERIC_POINTER)


_OPERANDS: dict[str, OperandChecks] = {
    "Pointer": _check_matrix_pointer,
    "MemoryLayout": (INT, check_constant),
    "Stride": INT,
    "Column Major": (BOOL, check_constant),
}


@rule(_ACCESS_OPS)
def check_matrix_access(inst: InstructionView, context: RuleContext) -> None:
    check_by_title(inst, _OPERANDS)
    matrix = inst.get_operand("Object") or inst.result_type
    matrix.expect(get_matrix_constraint(inst))
    if layout := inst.get_operand("MemoryLayout"):
        _check_stride(inst, matrix, layout)


@rule(_ACCESS_OPS, Op.CooperativeMatrixLoadTensorNV, Op.CooperativeMatrixStoreTensorNV)
@rule(Op.CooperativeVectorLoadNV, Op.CooperativeVectorStoreNV)
def check_cooperative_memory_operands(inst: InstructionView, context: RuleContext) -> None:
    pointer = inst.operands[0]
    if get_memory_masks(inst) and pointer.type.is_pointer:
        check_memory_operands(inst, pointer, writes=not inst.has_result_type, accessed=pointer.type.pointee)


def _check_stride(inst: InstructionView, matrix: OperandView, layout: OperandView) -> None:
    value, stride = layout.constant, inst.get_operand("Stride")
    enumerant = None if value is None else CORE.get_kind("CooperativeMatrixLayout").by_value.get(value)
    if enumerant is None:
        return
    if "Blocked" in enumerant.name:
        require_operand_capability(layout, enumerant.name, "CooperativeMatrixLayoutsARM")
    if stride is None:
        inst.context.report(layout, OPERAND_COUNT, f"{layout.title} is {enumerant}, so a Stride must follow it")
    elif "Blocked" in enumerant.name:
        check_constant(stride)
        stride.require_condition(stride.constant in (None, 1, 2, 4), f"be 1, 2 or 4 for {enumerant}", OPERAND_VALUE)
        _check_block_multiple(matrix, enumerant.name, stride.constant)


def _check_block_multiple(matrix: OperandView, layout: str, stride: int | None) -> None:
    type = matrix.subject_type
    if stride is None or not type.scalar.width:
        return
    multiples = {ROWS: _BLOCK_ROWS, COLUMNS: max(1, _BLOCK_ROW_BITS // type.scalar.width)}
    multiples[COLUMNS if layout.startswith("Row") else ROWS] *= stride
    for index, multiple in multiples.items():
        size = get_constant_type_operand(type, index)
        noun = "rows" if index == ROWS else "columns"
        requirement = f"have a multiple of {multiple} {noun} for {layout} with a Stride of {stride}"
        matrix.require_condition((size or 0) % multiple == 0, requirement, actual=f"{format_type(type)} has {size}")
