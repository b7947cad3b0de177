"""Scalar constants become literals, and scalar specialization constants become overrides or named constants."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...grammar import Op
from ...grammar.names import Decoration
from ...model import Instruction, Symbol, TokenSpan, UnresolvedDiagnostic
from ...support.diagnostics import Code
from ..analysis.spec_ids import (
    ARRAY_LENGTH_USE,
    find_compile_time_uses,
    find_required_spec_ids,
    group_by_spec_id,
    make_required_value_error,
)
from ..ast.constructors import make_call, make_conversion, make_identifier, make_literal, make_unary
from ..ast.declarations import Attribute, ConstantDeclaration
from ..ast.expressions import EvaluationStage, Expression, Global
from ..ast.types import BOOL, F32, U32, TypeKind, WgslType
from ..errors import BAD_SPEC, LIMIT, TranslationError
from ..operators.evaluation import is_representable, round_value
from ..operators.folding import build_number, defer_to_runtime, reinterpret_bits
from ..operators.integers import build_bitcast, get_known_scalar, make_integer_constant, normalize_integer
from ..printer import format_expression, format_wgsl_type
from ..query import QueryDatabase, query
from .names import derive_name, get_global_name
from .types import translate_scalar_type

CONSTANT_FIXED = Code(
    "wgsl-constant-fixed", "A specialization constant has a fixed value, so the host cannot override it.", "hint"
)
CONSTANT_REQUIRED = Code(
    "wgsl-constant-required", "Constants that share a SpecId have different defaults, so the host must set it.", "hint"
)

_MAX_OVERRIDE_ID = 65535
_MAX_INLINE_WIDTH = 60
_MAX_UNNAMED_WIDTH = 20_000
_BOOLEAN_VALUES = {"true": True, "1": True, "false": False, "0": False}


def translate_scalar_constant(database: QueryDatabase, inst: Instruction, type: WgslType) -> Expression:
    """Return the value of a scalar constant, or the default of a scalar specialization constant."""
    if not inst.template.operands:
        return make_literal(inst.op in (Op.ConstantTrue, Op.SpecConstantTrue), type)
    literal = inst.template.operands[0]
    if type.emulated:
        return make_integer_constant(literal.value, type)
    return build_number(database, literal.value, type, literal.encoded[0] if type is F32 else None)


def declare_if_complex(database: QueryDatabase, symbol: Symbol, value: Expression) -> Expression:
    """Return `value`, or an identifier for it if it is too long or too costly to repeat at each use."""
    width = len(format_expression(value))
    if value.stage is EvaluationStage.OVERRIDE and value.type.kind is TypeKind.SCALAR and not value.is_simple:
        is_inlined = not database.is_named(symbol) and width <= _MAX_INLINE_WIDTH
        return value if is_inlined else _declare_constant(database, symbol, value)
    if value.stage is EvaluationStage.CONST and value.type.kind is not TypeKind.VECTOR and width > _MAX_INLINE_WIDTH:
        return _declare_constant(database, symbol, value)
    if width > _MAX_UNNAMED_WIDTH:
        message = f"{symbol.name} is too large to repeat at each use, and is not a constant expression in WGSL"
        raise TranslationError(
            LIMIT, f"{message}; set its specialization constants with --spec", database.get_definition(symbol)
        )
    return value


def _declare_constant(
    database: QueryDatabase,
    symbol: Symbol,
    value: Expression,
    notes: Sequence[UnresolvedDiagnostic] = (),
    interface: Mapping[str, Any] | None = None,
) -> Expression:
    name, inst = get_global_name(database, symbol), database.get_definition(symbol)
    is_override = value.stage is not EvaluationStage.CONST
    database.add_declaration(
        ConstantDeclaration(name, value.type, value, is_override, origin=inst, notes=tuple(notes), interface=interface)
    )
    return make_identifier(Global(name), value.type, value.stage, value.value)


@query
def translate_spec_constant(database: QueryDatabase, symbol: Symbol) -> Expression:
    """`symbol` is an OpSpecConstant, OpSpecConstantTrue or OpSpecConstantFalse."""
    inst = database.get_definition(symbol)
    type = translate_scalar_type(inst.type)
    default = translate_scalar_constant(database, inst, type)
    spec_id = database.get_decorations(symbol).get_value(Decoration.SpecId)
    if spec_id is None:
        return _declare_constant(database, symbol, default) if default.stage is EvaluationStage.CONST else default
    if (text := dict(database.options.spec).get(spec_id)) is not None:
        return _declare_fixed_constant(database, symbol, spec_id, _parse_value(text, type, spec_id, inst), "by --spec")

    is_required = spec_id in find_required_spec_ids(database)
    use = find_compile_time_uses(database).get(spec_id)
    if use and not is_required:
        reason = f"as {use} depends on it; --spec {spec_id}=VALUE sets it"
        return _declare_fixed_constant(database, symbol, spec_id, default, reason)
    # An array is rejected where it is used, as a workgroup variable may have an override as its length.
    if use and use != ARRAY_LENGTH_USE:
        raise make_required_value_error(spec_id, use, inst)
    group = group_by_spec_id(database)[spec_id]
    if type.is_wide:
        if is_required or any(database.get_type(member).width != 64 for member in group):
            raise _make_mixed_group_error(inst, spec_id, "different widths or defaults")
        reason = f"as an override cannot hold 64 bits; --spec {spec_id}=VALUE sets it"
        return _declare_fixed_constant(database, symbol, spec_id, default, reason)
    if spec_id > _MAX_OVERRIDE_ID or default.stage is EvaluationStage.RUNTIME:
        message = f"An override needs an id up to {_MAX_OVERRIDE_ID:,} and a finite default other than -0.0"
        raise TranslationError(BAD_SPEC, f"{message}; set the value with --spec", inst, f"--spec {spec_id}=VALUE")

    # Constants may share a SpecId, but overrides may not. A Boolean override could not hold a number.
    representative = min(group, key=lambda member: database.get_definition(member).op != Op.SpecConstant)
    if representative is not symbol:
        return _convert_override(database, symbol, spec_id, translate_spec_constant(database, representative), type)
    override = _declare_override(database, symbol, spec_id, type, None if is_required else default)
    return _declare_normalized_override(database, symbol, override) if type.is_narrow else override


def _make_mixed_group_error(inst: Instruction, spec_id: int, difference: str) -> TranslationError:
    message = f"The constants with SpecId {spec_id} have {difference}; set the value with --spec"
    return TranslationError(BAD_SPEC, message, inst, f"--spec {spec_id}=VALUE")


def _declare_normalized_override(database: QueryDatabase, symbol: Symbol, override: Expression) -> Expression:
    """The host may give an 8- or 16-bit override any 32-bit value. Its low bits are used."""
    type, name = override.type, derive_name(database, get_global_name(database, symbol), "value")
    value = normalize_integer(database, override, type.source_scalar)
    database.add_declaration(ConstantDeclaration(name, type, value, True, origin=database.get_definition(symbol)))
    return make_identifier(Global(name), type, EvaluationStage.OVERRIDE)


def _describe_override(name: str, spec_id: int, type: WgslType, is_fixed: bool, value: Any) -> dict[str, Any]:
    type_name = type.source_scalar.name.lower() if type.is_wide else format_wgsl_type(type)
    return {"name": name, "id": spec_id, "type": type_name, "fixed": is_fixed, "value": value}


def _declare_fixed_constant(
    database: QueryDatabase, symbol: Symbol, spec_id: int, value: Expression, reason: str
) -> Expression:
    known = get_known_scalar(value)
    text = known if value.type.is_wide else format_expression(value)
    message = f"Specialization constant {spec_id} is fixed at {text}, {reason}"
    note = UnresolvedDiagnostic(CONSTANT_FIXED, message, TokenSpan.from_result(database.get_definition(symbol)))
    interface = _describe_override(get_global_name(database, symbol), spec_id, value.type, True, known)
    constant = _declare_constant(database, symbol, value, [note], interface)
    if is_representable(value.value):
        return constant
    # The value is -0.0. The declaration carries the note and the interface entry, but may lose the sign.
    return make_unary("-", make_call("abs", value.type, defer_to_runtime(database, constant)))


def _declare_override(
    database: QueryDatabase, symbol: Symbol, spec_id: int, type: WgslType, default: Expression | None
) -> Expression:
    name, inst = get_global_name(database, symbol), database.get_definition(symbol)
    message = f"The constants with SpecId {spec_id} have different defaults, so the host must set this override"
    declaration = ConstantDeclaration(
        name,
        type,
        default,
        is_override=True,
        origin=inst,
        attributes=(Attribute("id", (spec_id,)),),
        notes=() if default else (UnresolvedDiagnostic(CONSTANT_REQUIRED, message, TokenSpan.from_result(inst)),),
        interface=_describe_override(name, spec_id, type, False, default and default.value),
    )
    database.add_declaration(declaration)
    return make_identifier(Global(name), type, EvaluationStage.OVERRIDE)


def _convert_override(
    database: QueryDatabase, symbol: Symbol, spec_id: int, override: Expression, type: WgslType
) -> Expression:
    """Return the value of `symbol`, which shares its SpecId with `override`."""
    if override.type.source_scalar.width != type.source_scalar.width:
        raise _make_mixed_group_error(database.get_definition(symbol), spec_id, "different widths")
    if type is BOOL:
        return make_conversion(BOOL, reinterpret_bits(database, override, U32) if override.type.is_float else override)
    return declare_if_complex(database, symbol, build_bitcast(database, type, override))


def _parse_value(text: str, type: WgslType, spec_id: int, inst: Instruction) -> Expression:
    """Parse the value that --spec gives, as `type` holds it."""
    try:
        if type.is_float:
            return make_literal(round_value(float(text), type.scalar), type)
        if not type.is_integer:
            return make_literal(_BOOLEAN_VALUES[text], type)
        if (value := int(text, 0)) == type.source_scalar.wrap_integer(value):
            return make_integer_constant(value, type)
    except KeyError, OverflowError, ValueError:
        pass
    message = (
        f"--spec gives SpecId {spec_id} a value that is not a {type.source_scalar.name.lower()}; correct the value"
    )
    raise TranslationError(BAD_SPEC, message, inst)
