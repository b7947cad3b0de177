"""Reads and writes texel buffers. WGSL has none, so each is a storage buffer whose texels the shader converts."""

from itertools import accumulate, batched

from ...model import Symbol
from ..ast.constructors import (
    cast_signedness,
    extract_parts,
    make_address_of,
    make_binary,
    make_call,
    make_composite,
    make_constant,
    make_conversion,
    make_index_access,
    make_literal,
    make_runtime_call,
    make_splat,
    make_swizzle,
    make_u32,
    make_unary,
)
from ..ast.expressions import Effect, Expression
from ..ast.statements import If
from ..ast.types import BOOL, F32, MAX_FINITE, U32, Scalar, TypeKind, make_vector_type
from ..errors import UNSUPPORTED_INSTRUCTION, TranslationError
from ..globals.texel_formats import BUFFER_LAYOUTS, TexelLayout
from ..memory.emitter import Emitter
from ..memory.lvalues import ReferenceLValue
from ..operators.folding import build_operation, defer_to_runtime, guard_index
from .image_access import ImageAccess

_BGRA_ORDER = (2, 1, 0, 3)
_HALF_MAGNITUDE_WIDTH = 15
"""The 10-bit and 11-bit floats are the leading bits of the exponent and mantissa of an f16."""
_VEC2F = make_vector_type(Scalar.F32, 2)


def _get_array_length(access: ImageAccess) -> Expression:
    return make_call("arrayLength", U32, make_address_of(access.texture))


def count_texels(access: ImageAccess) -> Expression:
    if BUFFER_LAYOUTS[access.texture_info.texel_format].texels_per_element > 1:
        message = f"WGSL measures a buffer in words, so it cannot count {access.texture_info.texel_format} texels"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, f"{message}; pass the count in a uniform")
    return _get_array_length(access)


def _locate_texel(access: ImageAccess, layout: TexelLayout, coordinate: Symbol) -> tuple[Expression, Expression | None]:
    """Return the index of the element that holds a texel, and its bit offset if it shares that element."""
    emitter, count = access.emitter, layout.texels_per_element
    database, index = emitter.database, make_swizzle(emitter.get_operand(coordinate), [0])
    index = cast_signedness(index, Scalar.U32)
    if offset := access.get_offset():
        index = build_operation(database, "+", U32, index, cast_signedness(offset, Scalar.U32))
    if count == 1:
        return guard_index(database, index, 0), None
    position = build_operation(database, "%", U32, index, make_u32(count))
    bit_offset = build_operation(database, "*", U32, position, make_u32(sum(layout.widths)))
    return guard_index(database, build_operation(database, "/", U32, index, make_u32(count)), 0), bit_offset


def read_texel(access: ImageAccess, coordinate: Symbol) -> Expression:
    emitter, layout = access.emitter, BUFFER_LAYOUTS[access.texture_info.texel_format]
    index, bit_offset = _locate_texel(access, layout, coordinate)
    value = ReferenceLValue(layout.element_type, make_index_access(access.texture, index)).load_value(emitter)
    if layout.is_packed:
        value = _unpack_channels(emitter, layout, make_binary(">>", U32, value, bit_offset) if bit_offset else value)
    parts = extract_parts(emitter.spill_to_let(value, "texel")) if value.type.kind is TypeKind.ARRAY else [value]
    type = make_vector_type(layout.scalar, 4)
    defaults = [make_literal(one if type.is_integer else float(one), type.element) for one in (0, 0, 0, 1)]
    return make_composite(type, [*parts, *defaults[len(layout.widths) :]])


def write_texel(access: ImageAccess, coordinate: Symbol, texel: Expression) -> None:
    """`texel` has four components. A write outside the buffer has no effect, where WGSL might clamp its index."""
    emitter, layout = access.emitter, BUFFER_LAYOUTS[access.texture_info.texel_format]
    index, bit_offset = _locate_texel(access, layout, coordinate)
    element = make_index_access(access.texture, index)
    with emitter.enter_block() as then:
        value = make_swizzle(texel, _BGRA_ORDER if layout.is_bgra else range(len(layout.widths)))
        if layout.is_packed:
            value = _pack_channels(emitter, layout, defer_to_runtime(emitter.database, value))
        elif layout.element_type.kind is TypeKind.ARRAY:
            value = make_composite(layout.element_type, extract_parts(emitter.spill_to_let(value, "texel")))
        if bit_offset is None:
            ReferenceLValue(layout.element_type, element).store_value(emitter, value)
        else:
            # Other invocations may be writing the other texels of this word.
            mask = make_binary("<<", U32, make_u32(2 ** sum(layout.widths) - 1), bit_offset)
            updates = {"atomicAnd": make_unary("~", mask), "atomicOr": make_binary("<<", U32, value, bit_offset)}
            for function, operand in updates.items():
                arguments = make_address_of(element), operand
                emitter.emit_call(make_runtime_call(function, U32, *arguments, effect=Effect.WRITES_SHARED))
    emitter.emit_statement(If(emitter.sources, make_binary("<", BOOL, index, _get_array_length(access)), then))


def _make_vector(scalar: Scalar, components: list[int] | list[float]) -> Expression:
    type = make_vector_type(scalar, len(components))
    return make_constant(tuple(components) if len(components) > 1 else components[0], type)


def _get_bit_offsets(layout: TexelLayout) -> list[int]:
    """Return where each channel starts within its word."""
    return [offset % 32 for offset in accumulate(layout.widths[:-1], initial=0)]


def _get_packing_suffix(layout: TexelLayout) -> str | None:
    """Return the end of the names of the built-in functions that convert a word of `layout`, if there are any."""
    width = layout.widths[0]
    return f"{32 // width}x{width}{layout.kind}" if layout.scalar is Scalar.F32 and width in (8, 16) else None


def _unpack_channels(emitter: Emitter, layout: TexelLayout, element: Expression) -> Expression:
    count, words = len(layout.widths), element if element.type is U32 else emitter.spill_to_let(element, "words")
    type = make_vector_type(layout.scalar, count)
    if suffix := _get_packing_suffix(layout):
        word_type = make_vector_type(Scalar.F32, 32 // layout.widths[0])
        groups = [make_call(f"unpack{suffix}", word_type, word) for word in extract_parts(words)]
        if len(groups) > 1:
            return make_composite(type, groups)
        return make_swizzle(groups[0], _BGRA_ORDER if layout.is_bgra else range(count))
    # Shifting each channel to the top and back extends its sign.
    spread = make_splat(words, count) if words.type is U32 else make_swizzle(words, (0, 0, 1, 1))
    spread = cast_signedness(spread, Scalar.I32) if layout.kind == "sint" else spread
    gaps = [32 - width for width in layout.widths]
    left_shifts = [gap - offset for gap, offset in zip(gaps, _get_bit_offsets(layout), strict=True)]
    raised = make_binary("<<", spread.type, spread, _make_vector(Scalar.U32, left_shifts))
    fields = make_binary(">>", spread.type, raised, _make_vector(Scalar.U32, gaps))
    if layout.kind == "unorm":
        return make_binary("/", type, make_conversion(type, fields), _get_unorm_scales(layout))
    if layout.kind == "ufloat":
        halves = emitter.spill_to_let(make_binary("<<", fields.type, fields, _get_half_shifts(layout)), "halves")
        pairs = (make_call("unpack2x16float", _VEC2F, half) for half in extract_parts(halves))
        return make_composite(type, [make_swizzle(pair, [0]) for pair in pairs])
    return fields


def _get_unorm_scales(layout: TexelLayout) -> Expression:
    return _make_vector(Scalar.F32, [2.0**width - 1 for width in layout.widths])


def _get_half_shifts(layout: TexelLayout) -> Expression:
    return _make_vector(Scalar.U32, [_HALF_MAGNITUDE_WIDTH - width for width in layout.widths])


def _clamp_channels(layout: TexelLayout, channels: Expression) -> Expression:
    """Saturate `channels`, as WGSL's conversion of a float outside the range of f16 is indeterminate."""
    largest = MAX_FINITE[Scalar.F16]
    ranges = {
        "uint": [(0, 2**width - 1) for width in layout.widths],
        "sint": [(-(2 ** (width - 1)), 2 ** (width - 1) - 1) for width in layout.widths],
    }
    float_range = {"float": (-largest, largest), "ufloat": (0.0, largest)}.get(layout.kind, (0.0, 1.0))
    bounds = zip(*ranges.get(layout.kind, [float_range] * len(layout.widths)), strict=True)
    return make_call("clamp", channels.type, channels, *(_make_vector(layout.scalar, list(one)) for one in bounds))


def _pack_channels(emitter: Emitter, layout: TexelLayout, channels: Expression) -> Expression:
    """Return the element that holds `channels`, with zeros in any bits that they do not fill."""
    suffix, zero = _get_packing_suffix(layout), make_literal(0.0, F32)
    per_word = 32 // layout.widths[0] if len(set(layout.widths)) == 1 else len(layout.widths)
    if not (suffix and suffix.endswith("norm")):
        channels = _clamp_channels(layout, channels)
    channels = emitter.spill_to_let(channels, "texel")
    if suffix:
        word_type = make_vector_type(Scalar.F32, per_word)
        groups = batched(extract_parts(channels), per_word, strict=False)
        padded = (make_composite(word_type, [*group, *[zero] * (per_word - len(group))]) for group in groups)
        return make_composite(layout.element_type, [make_call(f"pack{suffix}", U32, group) for group in padded])
    type = channels.type.with_scalar(Scalar.U32)
    if layout.kind == "unorm":
        scaled = make_binary("*", channels.type, channels, _get_unorm_scales(layout))
        channels = make_conversion(type, make_call("round", channels.type, scaled))
    elif layout.kind == "ufloat":
        pairs = (make_composite(_VEC2F, [channel, zero]) for channel in extract_parts(channels))
        halves = make_composite(type, [make_call("pack2x16float", U32, pair) for pair in pairs])
        channels = make_binary(">>", type, halves, _get_half_shifts(layout))
    fields = extract_parts(emitter.spill_to_let(cast_signedness(channels, Scalar.U32), "fields"))
    words = []
    for group in batched(zip(fields, _get_bit_offsets(layout), layout.widths, strict=True), per_word, strict=False):
        word: Expression = make_u32(0)
        for field, offset, width in group:
            word = make_call("insertBits", U32, word, field, make_u32(offset), make_u32(width))
        words.append(word)
    return make_composite(layout.element_type, words)
