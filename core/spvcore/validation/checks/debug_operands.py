"""Operand checks for the OpenCL.DebugInfo.100 and NonSemantic.Shader.DebugInfo extended instruction sets."""

from collections.abc import Collection

from ...grammar import Op
from ...model import VARIABLE_OPS
from ...support.messages import format_list
from ..codes import OPERAND_VALUE
from ..constraints import INT, INT32, UINT32, OperandCheck, match_ints
from ..views import OperandView
from .extended_sets import SHADER_DEBUG_INFO
from .operands import expect_definition, get_defining_opcode, match_result_of

OPENCL_DEBUG_INFO = "OpenCL.DebugInfo.100"
DEBUG_SETS = (OPENCL_DEBUG_INFO, SHADER_DEBUG_INFO)

NONE = "DebugInfoNone"
TEMPLATE_PARAMETERS = ("DebugTypeTemplateParameter", "DebugTypeTemplateTemplateParameter")
_VARIABLES = ("DebugLocalVariable", "DebugGlobalVariable")
_TYPES = frozenset(
    {NONE, "DebugTypeBasic", "DebugTypePointer", "DebugTypeQualifier", "DebugTypeArray", "DebugTypeVector"}
    | {"DebugTypedef", "DebugTypeFunction", "DebugTypeEnum", "DebugTypeComposite", "DebugTypeMember"}
    | {"DebugTypeInheritance", "DebugTypePtrToMember", "DebugTypeTemplate", "DebugTypeMatrix"}
    | {"DebugTypeVectorIdEXT", "DebugTypeCooperativeMatrixKHR"}
)


def is_shader_debug_info(operand: OperandView) -> bool:
    return str(operand.inst.imported_set) == SHADER_DEBUG_INFO


def match_definition(names: Collection[str], description: str | None = None) -> OperandCheck:
    """Require the result of a core or extended instruction in `names`. `description` replaces their list."""
    expected = description or f"the result of {format_list(names)}"
    return lambda operand: expect_definition(operand, get_defining_opcode(operand) in names, expected)


def allow_debug_info_none(check: OperandCheck) -> OperandCheck:
    return lambda operand: get_defining_opcode(operand) == NONE or check(operand)


STRING = match_result_of(Op.String)
CONSTANT = match_result_of(Op.Constant)
BASIC_TYPE = match_definition(["DebugTypeBasic"])
TYPE = match_definition(_TYPES, "a debug type, such as a DebugTypeBasic")
TYPE_OR_PARAMETER = match_definition(_TYPES.union(TEMPLATE_PARAMETERS), "a debug type or a template parameter")
RETURN_TYPE = match_definition(_TYPES.union(TEMPLATE_PARAMETERS, [Op.TypeVoid]), "a debug type or OpTypeVoid")
SCOPES = ("DebugCompilationUnit", "DebugFunction", "DebugLexicalBlock", "DebugTypeComposite")
SCOPE = match_definition(SCOPES)
DECLARED = match_definition([*sorted(VARIABLE_OPS), Op.FunctionParameter])


def check_number(operand: OperandView) -> None:
    """Require a 32-bit unsigned OpConstant, which non-semantic instructions use instead of a literal."""
    CONSTANT(operand)
    operand.expect(UINT32)


def check_integer_constant(operand: OperandView) -> None:
    """Like `check_number`, but accept either signedness, as the specification does."""
    CONSTANT(operand)
    operand.expect(INT32)


def check_debug_instruction(operand: OperandView) -> None:
    expect_definition(operand, get_defining_opcode(operand).startswith("Debug"), "the result of a debug instruction")


def _is_literal_constant(operand: OperandView) -> bool:
    return operand.is_constant and operand.op != Op.ConstantNull


def check_specializable_number(operand: OperandView) -> None:
    expect_definition(operand, _is_literal_constant(operand), "an OpConstant or a specialization constant")
    operand.expect(UINT32)


def get_number_value(operand: OperandView) -> int | None:
    """Return the value of a literal (the OpenCL set) or a constant (the shader set) as an unsigned 32-bit integer."""
    value = operand.constant if operand.is_id else int(operand.value)
    return None if value is None else value & 0xFFFFFFFF


def check_vector_size(operand: OperandView) -> None:
    if operand.is_id:
        check_number(operand)
    operand.require_condition(get_number_value(operand) in (1, 2, 3, 4), "be from 1 to 4", OPERAND_VALUE)


def check_enum_size(operand: OperandView) -> None:
    CONSTANT(operand)
    operand.expect(INT)
    operand.require_condition(operand.constant, "be positive", OPERAND_VALUE)


def check_global_storage(operand: OperandView) -> None:
    is_storage = operand.is_constant or get_defining_opcode(operand) in (*VARIABLE_OPS, NONE)
    expect_definition(operand, is_storage, f"a variable, a constant or {NONE}")


def check_array_length(operand: OperandView) -> None:
    if get_defining_opcode(operand) in _VARIABLES:
        _expect_encoding(operand, "Unsigned")
        size = operand.definition.arguments[1].definition.arguments[1]
        has_valid_size = size.type.is_int and size.constant in (32, 64)
        operand.require_condition(
            has_valid_size, "have a type of 32 or 64 bits", actual=f"the Size of its type is {size}"
        )
        return
    is_constant = _is_literal_constant(operand) if is_shader_debug_info(operand) else operand.op == Op.Constant
    expect_definition(operand, is_constant, f"a constant other than OpConstantNull, {format_list(_VARIABLES)}")
    operand.expect(match_ints((32, 64), 1))
    # In the shader set, a length of zero denotes a runtime array.
    operand.require_condition(is_shader_debug_info(operand) or operand.constant, "be positive", OPERAND_VALUE)


def check_index(operand: OperandView) -> None:
    if get_defining_opcode(operand) in _VARIABLES:
        _expect_encoding(operand, "Signed", "Unsigned")
    else:
        expect_definition(operand, operand.op == Op.Constant, f"an OpConstant, {format_list(_VARIABLES)}")
        operand.expect(INT)


def _get_enumerant(operand: OperandView, kind: str) -> str | None:
    """Return the name of the `kind` enumerant that `operand` holds, as a literal or as a constant."""
    if not operand.is_id:
        return str(operand.value)
    imported_set = operand.inst.imported_set
    value = operand.constant
    if imported_set is None or value is None:
        return None
    enumerant = imported_set.get_kind(kind).by_value.get(value)
    return enumerant.name if enumerant else None


def _expect_encoding(variable: OperandView, *encodings: str) -> None:
    type = variable.definition.arguments[1]
    is_basic = get_defining_opcode(type) == "DebugTypeBasic"
    matches = is_basic and _get_enumerant(type.definition.arguments[2], "DebugBaseTypeAttributeEncoding") in encodings
    variable.require_condition(
        matches,
        f"have a DebugTypeBasic whose Encoding is {format_list(encodings)}",
        actual=f"{variable} has the type {type}",
    )


def check_class_or_struct(operand: OperandView) -> None:
    match_definition(["DebugTypeComposite"])(operand)
    is_union = _get_enumerant(operand.definition.arguments[1], "DebugCompositeType") == "Union"
    operand.require_condition(not is_union, "be a class or a struct", actual=f"{operand} is a union")
