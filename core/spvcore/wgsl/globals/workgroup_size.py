"""The workgroup size of a compute entry point."""

from ...grammar import Op
from ...grammar.names import BuiltIn, Decoration, ExecutionMode
from ...model import Instruction, Symbol
from ..analysis.interface import get_execution_modes
from ..ast.constructors import cast_signedness, extract_parts, make_i32
from ..ast.expressions import Constant, EvaluationStage, Expression
from ..ast.types import Scalar
from ..errors import UNSUPPORTED_MODE, TranslationError
from ..operators.integers import convert_to_index
from ..query import QueryDatabase, query
from .definitions import translate_constant


@query
def _find_size_constant(database: QueryDatabase) -> Symbol | None:
    for inst in database.find_by_opcode(Op.ConstantComposite, Op.SpecConstantComposite, Op.SpecConstantOp):
        if inst.result and database.get_decorations(inst.result).get_value(Decoration.BuiltIn) == BuiltIn.WorkgroupSize:
            return inst.result
    return None


def find_size_origin(database: QueryDatabase, entry: Instruction) -> Instruction:
    """A constant that is decorated WorkgroupSize takes precedence over the execution modes."""
    if constant := _find_size_constant(database):
        return database.get_definition(constant)
    for inst in get_execution_modes(database, entry):
        if inst.operands[1] in (ExecutionMode.LocalSize, ExecutionMode.LocalSizeId):
            return inst
    raise TranslationError(UNSUPPORTED_MODE, "A compute shader needs a workgroup size; add LocalSize", entry)


def translate_workgroup_size(database: QueryDatabase, entry: Instruction) -> list[Expression]:
    origin = find_size_origin(database, entry)
    if origin.result:
        sizes = extract_parts(translate_constant(database, origin.result))
    else:
        operands = origin.operands[2:]
        sizes = [
            translate_constant(database, size) if isinstance(size, Symbol) else make_i32(size) for size in operands
        ]
    sizes = [convert_to_index(database, size) for size in sizes]
    if any(size.stage is EvaluationStage.RUNTIME for size in sizes):
        message = "This workgroup size is not an override expression in WGSL; set its constants with --spec"
        raise TranslationError(UNSUPPORTED_MODE, message, entry)
    if any(size.value is not None and not 0 < size.value < 2**31 for size in sizes):
        message = "WGSL needs each workgroup dimension to be positive and below 2^31; correct it, or use --spec"
        raise TranslationError(UNSUPPORTED_MODE, message, entry)
    sign = next((size.type.scalar for size in sizes if not isinstance(size, Constant)), Scalar.I32)
    return [make_i32(size.value) if isinstance(size, Constant) else cast_signedness(size, sign) for size in sizes]
