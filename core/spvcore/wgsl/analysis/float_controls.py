"""Rejects the decorations and execution modes that restrict float arithmetic, where they apply to an instruction.

WGSL may reassociate and fuse operations, round either way, flush subnormals, ignore the sign of zero, and assume that
no value is infinite or a NaN. A shader cannot turn any of that off.
"""

from collections.abc import Iterator, Sequence
from enum import Flag, auto
from typing import NamedTuple

from ...grammar import CORE, Op
from ...grammar.names import BuiltIn, Decoration, StorageClass
from ...grammar.names import ExecutionMode as Mode
from ...model import NO_TYPE, DecorationInfo, Function, Instruction, Symbol, TokenSpan, Type, UnresolvedDiagnostic
from ...support.diagnostics import Code
from ..errors import ErrorReason
from ..opcodes import DERIVATIVE_OPS, GLSL_SET, get_instruction_key, make_glsl_key
from ..query import QueryDatabase, query
from .interface import get_execution_modes

FLOAT_RULES = Code("wgsl-float-rules", "The shader requires float behavior that WebGPU does not guarantee.")
_FLAG = "--ignore-float-controls"


class _Relaxation(Flag):
    """What a WGSL implementation may do to an operation."""

    NONE = 0
    SPECIAL_VALUES = auto()
    """Mishandle subnormals, signed zeros, infinities and NaNs."""
    ROUNDING = auto()
    REASSOCIATION = auto()


class _FloatOperation(NamedTuple):
    inst: Instruction
    relaxations: _Relaxation
    widths: frozenset[int]
    """Of the floats among its operands and result."""
    result_width: int | None
    controls: tuple[DecorationInfo, ...]


_EXACT = _Relaxation.SPECIAL_VALUES
_CONVERSION = _EXACT | _Relaxation.ROUNDING
_ARITHMETIC = _CONVERSION | _Relaxation.REASSOCIATION
_EXACT_FUNCTIONS = """
    Round RoundEven Trunc Floor Ceil FAbs FSign FMin FMax FClamp NMin NMax NClamp Step Modf ModfStruct Frexp FrexpStruct
    UnpackHalf2x16
"""
# By the key of the instruction's lowering. Any other GLSL.std.450 function on floats is arithmetic.
_RELAXATIONS: dict[str, _Relaxation] = {
    **{op: _EXACT for op in CORE.by_name if op.startswith(("OpFOrd", "OpFUnord"))},
    **dict.fromkeys((Op.FNegate, Op.IsNan, Op.IsInf, Op.Ordered, Op.Unordered, Op.LessOrGreater), _EXACT),
    **dict.fromkeys((Op.GroupNonUniformFMin, Op.GroupNonUniformFMax, Op.AtomicFMinEXT, Op.AtomicFMaxEXT), _EXACT),
    **dict.fromkeys(map(make_glsl_key, _EXACT_FUNCTIONS.split()), _EXACT),
    **dict.fromkeys((Op.FConvert, Op.ConvertSToF, Op.ConvertUToF, make_glsl_key("PackHalf2x16")), _CONVERSION),
    **dict.fromkeys((Op.FAdd, Op.FSub, Op.FMul, Op.FDiv, Op.FRem, Op.FMod, Op.Dot, Op.OuterProduct), _ARITHMETIC),
    **{op: _ARITHMETIC for op in CORE.by_name if op.startswith(("OpVectorTimes", "OpMatrixTimes"))},
    **dict.fromkeys((Op.GroupNonUniformFAdd, Op.GroupNonUniformFMul, Op.AtomicFAddEXT, *DERIVATIVE_OPS), _ARITHMETIC),
}

# What each control restricts, and why WGSL cannot keep it.
_ROUNDS_EITHER_WAY = _Relaxation.ROUNDING, "may round a result up or down"
_CONTROLS: dict[str, tuple[_Relaxation, str]] = {
    Decoration.NoContraction: (_Relaxation.REASSOCIATION, "may reassociate or fuse float operations"),
    **dict.fromkeys((Decoration.FPRoundingMode, Mode.RoundingModeRTE, Mode.RoundingModeRTZ), _ROUNDS_EITHER_WAY),
    **dict.fromkeys((Mode.DenormPreserve, Mode.DenormFlushToZero), (_EXACT, "may keep or flush a subnormal")),
    Mode.SignedZeroInfNanPreserve: (_EXACT, "may ignore infinities, NaNs and the sign of zero"),
}
FLOAT_MODES = frozenset(
    {Mode.RoundingModeRTE, Mode.RoundingModeRTZ, Mode.DenormPreserve, Mode.DenormFlushToZero}
    | {Mode.SignedZeroInfNanPreserve, Mode.FPFastMathDefault}
)
_DECORATIONS = frozenset({Decoration.NoContraction, Decoration.FPRoundingMode, Decoration.FPFastMathMode})
# The fast-math flags that must all be set to allow each relaxation.
_FAST_MATH_FLAGS = {
    _Relaxation.SPECIAL_VALUES: ("NotNaN", "NotInf", "NSZ"),
    _Relaxation.REASSOCIATION: ("AllowContract", "AllowReassoc", "AllowTransform"),
}


@query
def check_float_controls(database: QueryDatabase) -> list[UnresolvedDiagnostic]:
    """Only code that an entry point reaches is checked, unless the module has no entry point."""
    if database.options.ignore_float_controls or not _has_float_controls(database):
        return []
    reached: dict[Instruction | None, list[Function]] = {
        entry: [] for entry in database.find_by_opcode(Op.EntryPoint)
    } or {None: []}
    for function in filter(None, (inst.function for inst in database.find_globals(Op.Function))):
        for entry in reached.keys() & {None, *database.get_entry_points([function])}:
            reached[entry].append(function)
    diagnostics: list[UnresolvedDiagnostic] = []
    for entry, functions in reached.items():
        modes = get_execution_modes(database, entry) if entry else []
        float_modes = tuple(mode for mode in modes if mode.operands[1] in FLOAT_MODES)
        diagnostics += [
            diagnostic for scope in (None, *functions) for diagnostic in _check_function(database, scope, float_modes)
        ]
        diagnostics += _check_invariant_outputs(database, entry, functions) if entry else ()
    return diagnostics


@query
def _has_float_controls(database: QueryDatabase) -> bool:
    controls = FLOAT_MODES | _DECORATIONS | {Decoration.Invariant}
    templates = database.find_templates(Op.Decorate, Op.MemberDecorate, Op.ExecutionMode, Op.ExecutionModeId)
    return any(one.operands[2 if one.op == Op.MemberDecorate else 1].value in controls for one in templates)


def _make_control_diagnostic(
    control: Instruction, name: str, reason: str, affected: Instruction
) -> UnresolvedDiagnostic:
    message = f"{name} is not supported in WGSL, which {reason}; {_FLAG} translates without it"
    diagnostic = ErrorReason(FLOAT_RULES, message, control, _FLAG).to_diagnostic()
    return diagnostic._replace(related=((TokenSpan(affected), "it affects this instruction"),))


# Operations.


@query
def _find_operations(database: QueryDatabase, function: Function | None) -> list[_FloatOperation]:
    """Return the float operations of `function`, or those on specialization constants if it is None."""
    if function:
        reachable = {block for block in database.get_cfg(function).blocks if block.is_reachable}
        instructions = [inst for inst in database.get_body(function) if inst.block in reachable]
    else:
        instructions = database.find_by_opcode(Op.SpecConstantOp)
    return [operation for inst in instructions if (operation := _classify_operation(database, inst))]


def _classify_operation(database: QueryDatabase, inst: Instruction) -> _FloatOperation | None:
    if inst.template.is_malformed or not inst.result:
        return None
    key = (
        inst.template.extended.name
        if inst.op == Op.SpecConstantOp and inst.template.extended
        else get_instruction_key(inst)
    )
    relaxations = _RELAXATIONS.get(key, _ARITHMETIC if key.startswith(GLSL_SET) else _Relaxation.NONE)
    if not relaxations:
        return None
    result_width = 16 if key == make_glsl_key("PackHalf2x16") else _get_float_width(inst.type)
    widths = frozenset(filter(None, (result_width, *(_get_float_width(operand.type) for operand in inst.ids))))
    if key == make_glsl_key("UnpackHalf2x16"):
        widths |= {16}
    if key == Op.FConvert and result_width == max(widths, default=None):
        relaxations = _EXACT
    controls = tuple(one for one in database.get_decorations(inst.result) if one.name in _DECORATIONS)
    return _FloatOperation(inst, relaxations, widths, result_width, controls) if widths else None


def _get_float_width(type: Type) -> int | None:
    column = type.element if type.op == Op.TypeMatrix else type
    scalar = column.element if column.is_vector else column
    return scalar.width if scalar.is_float else None


@query
def _check_function(
    database: QueryDatabase, function: Function | None, modes: tuple[Instruction, ...]
) -> list[UnresolvedDiagnostic]:
    """Report each kind of control once. `modes` are the float execution modes of an entry point that calls it."""
    diagnostics: dict[str, UnresolvedDiagnostic] = {}
    for operation in _find_operations(database, function):
        for control, name, reason in (
            *_check_controls(database, operation, modes),
            *_check_fast_math(database, operation, modes),
        ):
            if name not in diagnostics:
                diagnostics[name] = _make_control_diagnostic(control, name, reason, operation.inst)
    return list(diagnostics.values())


def _check_controls(
    database: QueryDatabase, operation: _FloatOperation, modes: Sequence[Instruction]
) -> Iterator[tuple[Instruction, str, str]]:
    """Yield the instruction, name and reason of each control that restricts `operation`."""
    for decoration in operation.controls:
        relaxation, reason = _CONTROLS.get(decoration.name, (_Relaxation.NONE, ""))
        if relaxation & operation.relaxations:
            yield decoration.instruction, decoration.name, reason
    for mode in modes:
        _, name, width, *_ = database.get_operands(mode)
        relaxation, reason = _CONTROLS.get(name, (_Relaxation.NONE, ""))
        widths = {operation.result_width} if relaxation is _Relaxation.ROUNDING else operation.widths
        if relaxation & operation.relaxations and width in widths:
            yield mode, f"{name} {width}", reason


def _check_fast_math(
    database: QueryDatabase, operation: _FloatOperation, modes: Sequence[Instruction]
) -> Iterator[tuple[Instruction, str, str]]:
    """A decoration replaces the defaults. Once any type has a default, the other types have no flags."""
    defaults = [mode for mode in modes if database.get_operands(mode)[1] == Mode.FPFastMathDefault]
    if decoration := next((one for one in operation.controls if one.name == Decoration.FPFastMathMode), None):
        control, name, allowed = decoration.instruction, decoration.name, decoration.value
    elif defaults:
        parsed = {mode: _parse_fast_math_default(database, mode) for mode in defaults}
        matching = {mode: flags for mode, (width, flags) in parsed.items() if width in operation.widths}
        control, name, allowed = (
            next(iter(matching), defaults[0]),
            Mode.FPFastMathDefault,
            set().union(*matching.values()),
        )
    else:
        return
    required = [
        flag for relaxation, flags in _FAST_MATH_FLAGS.items() if relaxation in operation.relaxations for flag in flags
    ]
    if "Fast" not in allowed and (missing := [flag for flag in required if flag not in allowed]):
        yield control, f"{name} without {'|'.join(missing)}", "always allows those optimizations"


def _parse_fast_math_default(database: QueryDatabase, mode: Instruction) -> tuple[int | None, set[str]]:
    """Return the width of the target type of an FPFastMathDefault, and the names of its flags."""
    _, _, target_type, mask = mode.operands
    bits = database.get_id_info(mask).value or 0
    flags = {flag.name for bit, flag in CORE.kinds["FPFastMathMode"].by_value.items() if bit & bits}
    return _get_float_width(database.get_id_info(target_type).declared_type or NO_TYPE), flags


# Invariance.


def _check_invariant_outputs(
    database: QueryDatabase, entry: Instruction, functions: Sequence[Function]
) -> Iterator[UnresolvedDiagnostic]:
    for variable in entry.operands[3:]:
        if invariant := _find_unsupported_invariant(database, variable):
            operations = [operation for function in functions for operation in _find_operations(database, function)]
            inexact = [operation.inst for operation in operations if _Relaxation.ROUNDING in operation.relaxations]
            if inexact and (source := _find_inexact_source(database, variable, functions, inexact)):
                yield _make_control_diagnostic(
                    invariant, Decoration.Invariant, "has @invariant only for the position", source
                )


def _find_unsupported_invariant(database: QueryDatabase, variable: Symbol) -> Instruction | None:
    """Return what decorates an output, or a member of it, as Invariant. The position keeps its decoration."""
    if database.get_type(variable).storage_class != StorageClass.Output:
        return None
    for holder in filter(None, (variable, variable.type.pointee.innermost.symbol)):
        decorations = database.get_decorations(holder)
        for decoration in decorations:
            built_in = decorations.get_value(Decoration.BuiltIn, decoration.member)
            if decoration.name == Decoration.Invariant and built_in not in (BuiltIn.Position, BuiltIn.PointSize):
                return decoration.instruction
    return None


def _find_inexact_source(
    database: QueryDatabase, variable: Symbol, functions: Sequence[Function], inexact: Sequence[Instruction]
) -> Instruction | None:
    """Return an instruction in `inexact` on which `variable` may depend. Any branch or call is assumed to matter."""
    if not database.get_users(variable):
        return None
    body = [inst for function in functions for inst in database.get_body(function) if not inst.template.is_malformed]
    worklist = [*(inst.ids[0] for inst in body if inst.op in (Op.BranchConditional, Op.Switch)), variable]
    visited, sources = set(worklist), set(inexact)
    while worklist:
        symbol = worklist.pop()
        if (inst := database.find_definition(symbol)) is None:
            continue
        if inst in sources:
            return inst
        if inst.op in (Op.FunctionCall, Op.FunctionParameter):
            return inexact[0]
        dependencies = [*inst.ids]
        for user in sorted(database.get_users(symbol)) if symbol.type.is_pointer else ():
            if user.op != Op.Load:
                dependencies += [user.result] if user.result else user.ids
        worklist += [one for one in dict.fromkeys(dependencies) if one not in visited]
        visited.update(dependencies)
    return None
