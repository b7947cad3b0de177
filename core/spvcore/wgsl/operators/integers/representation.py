"""Constants, components and conversions of integers of any width."""

from collections.abc import Sequence
from typing import Any

from ...ast.constructors import (
    cast_signedness,
    extract_part,
    extract_parts,
    make_composite,
    make_constant,
    make_literal,
    make_runtime_call,
    make_splat,
    make_u32,
    with_type,
)
from ...ast.expressions import EvaluationStage, Expression
from ...ast.types import SCALARS, U32, Scalar, ScalarKind, WgslType, make_vector_type
from ...errors import UNSUPPORTED_INSTRUCTION, TranslationError
from ...query import QueryDatabase
from ..evaluation import iter_scalars
from ..folding import build_operation
from ..polyfills import declare_polyfill

_MAX_DECIMAL_WORD = 0xFFFFFF


def restore_emulated_type(value: Expression, type: WgslType) -> Expression:
    """Return `value`, whose SPIR-V type translates to `type`, with the `emulated` scalar of that."""
    return value if value.type.emulated is type.emulated else with_type(value, type)


def get_components(operand: Expression) -> list[Expression]:
    """Return the SPIR-V components of a scalar or vector. A scalar is its own only component."""
    if operand.type.component_count == 1:
        return [operand]
    return [with_type(part, operand.type.element) for part in extract_parts(operand)]


def join_components(type: WgslType, components: Sequence[Expression]) -> Expression:
    return with_type(components[0] if type.component_count == 1 else make_composite(type, components), type)


def make_integer_constant(values: int | Sequence[int], type: WgslType) -> Expression:
    """Return a scalar or vector from one value for each component, or one for all. Each is wrapped to its range."""
    scalar = type.source_scalar
    integers = [values] * type.component_count if isinstance(values, int) else values
    component = make_vector_type(scalar, 1)
    if not type.is_wide:
        return join_components(type, [make_literal(scalar.wrap_integer(value), component) for value in integers])
    pairs = ([Scalar.U32.wrap_integer(value >> shift) for shift in (0, 32)] for value in integers)
    literals = ([make_literal(word, U32, word > _MAX_DECIMAL_WORD) for word in pair] for pair in pairs)
    return join_components(type, [make_composite(component, words) for words in literals])


def get_known_integers(operand: Expression) -> list[int] | None:
    """Return the value of each component of the integer `operand`, if it is known."""
    if operand.value is None:
        return None
    words = list(iter_scalars(operand.value))
    if not operand.type.is_wide:
        return words
    pairs = zip(words[::2], words[1::2], strict=True)
    return [operand.type.source_scalar.wrap_integer(low | high << 32) for low, high in pairs]


def get_known_scalar(operand: Expression) -> Any:
    """Return the `value` of `operand`, with the two words of a wide integer as one number."""
    is_wide_scalar = operand.type.is_wide and operand.type.component_count == 1
    return known[0] if is_wide_scalar and (known := get_known_integers(operand)) else operand.value


def call_wide_polyfill(database: QueryDatabase, template: str, result: WgslType, *arguments: Expression) -> Expression:
    """Such a template has one instantiation, and the templates that it uses are instantiated for u32."""
    return make_runtime_call(declare_polyfill(database, template, U32), result, *arguments)


def normalize_integer(database: QueryDatabase, word: Expression, scalar: Scalar) -> Expression:
    """Return the low bits of the 32-bit scalar or vector `word` as the narrow `scalar`."""
    type = word.type.with_scalar(scalar)
    if (known := get_known_integers(word)) is not None:
        return make_integer_constant(known, type)
    word = cast_signedness(word, type.scalar)
    if scalar.kind is ScalarKind.SIGNED and word.stage is EvaluationStage.RUNTIME:
        return build_operation(database, "extractBits", type, word, make_u32(0), make_u32(scalar.width))
    mask = make_literal((1 << scalar.width) - 1, make_vector_type(scalar, 1), is_hexadecimal=True)
    low_bits = build_operation(database, "&", type, word, make_splat(mask, type.length))
    if scalar.kind is ScalarKind.UNSIGNED:
        return low_bits
    # naga cannot evaluate `extractBits` in an override expression.
    sign_bit = make_constant(-scalar.minimum, type)
    return build_operation(database, "-", type, build_operation(database, "^", type, low_bits, sign_bit), sign_bit)


def convert_integer(database: QueryDatabase, operand: Expression, target: Scalar) -> Expression:
    """Truncate `operand` to `target`, or extend it by the signedness of its own type."""
    source, type = operand.type.source_scalar, make_vector_type(target, operand.type.component_count)
    if source is target or source.width == target.width == 64:
        return with_type(operand, type)
    if (known := get_known_integers(operand)) is not None:
        return make_integer_constant(known, type)
    if operand.type.is_wide:
        low_words = [extract_part(component, 0) for component in get_components(operand)]
        return convert_integer(
            database, join_components(make_vector_type(Scalar.U32, len(low_words)), low_words), target
        )
    if type.is_wide:
        return join_components(type, [_extend_word(database, word, target) for word in get_components(operand)])
    if type.is_narrow and not target.minimum <= source.minimum <= source.maximum <= target.maximum:
        return normalize_integer(database, operand, target)
    return with_type(cast_signedness(operand, type.scalar), type)


def _extend_word(database: QueryDatabase, word: Expression, target: Scalar) -> Expression:
    type = make_vector_type(target, 1)
    if word.type.scalar is Scalar.I32:
        return call_wide_polyfill(database, "i64_from_i32", type, word)
    return make_composite(type, [word, make_u32(0)])


def convert_signedness(database: QueryDatabase, operand: Expression, kind: ScalarKind) -> Expression:
    """Reinterpret the integer `operand` as `kind`, at its own width."""
    return convert_integer(database, operand, SCALARS[kind, operand.type.source_scalar.width])


def convert_to_index(database: QueryDatabase, operand: Expression) -> Expression:
    """Return an index, count or bit offset as an i32 or u32. A wide one that does not fit is out of range anyway."""
    if not operand.type.emulated:
        return operand
    return convert_integer(database, operand, Scalar.I32 if operand.type.scalar is Scalar.I32 else Scalar.U32)


def make_unemulated_error(key: str, widths: str) -> TranslationError:
    """Return the error for the operator `key`, which has no emulation on integers of `widths`."""
    message = f"{key} is not supported on {widths} integers in WGSL"
    advice = "compute it on 32-bit integers, and convert with OpUConvert or OpSConvert"
    return TranslationError(UNSUPPORTED_INSTRUCTION, f"{message}; {advice}")
