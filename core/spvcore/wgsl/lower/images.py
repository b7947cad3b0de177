"""Lowers each image instruction. Fetches, writes and queries are here, and the rest in `sampling`."""

from collections.abc import Callable, Sequence
from functools import partial

from ...grammar import Op
from ...grammar.names import BuiltIn, Decoration, Dim, ImageOperands
from ...model import Symbol
from ..analysis.pointers import MAX_LISTED_INSTRUCTIONS, split_sampled_image, trace_pointer
from ..ast.constructors import (
    cast_signedness,
    make_binary,
    make_composite,
    make_i32,
    make_literal,
    make_runtime_call,
    make_swizzle,
    make_u32,
    make_zero,
)
from ..ast.expressions import Effect, Expression
from ..ast.types import F32, U32, VOID, Scalar, make_vector_type
from ..errors import UNSUPPORTED_INSTRUCTION, TranslationError
from ..globals.textures import EXTENSION_SCALARS, TextureInfo
from ..memory.dispatch import dispatch_by_select, dispatch_by_switch
from ..memory.emitter import Emitter
from ..memory.handles import HandleLValue
from ..memory.lvalues import DynamicLValue, LValue
from ..memory.pointers import resolve_lvalue
from ..opcodes import IMPLICIT_LOD_OPS
from ..operators.folding import build_operation, convert_number
from ..operators.polyfills import get_implicit_input
from ..printer import format_wgsl_type
from ..query import QueryDatabase
from ..unsupported import get_advice
from .image_access import COORDINATE_COUNTS, ImageAccess
from .instructions import LOWERINGS
from .sampling import gather_texels, sample_texture
from .texel_buffers import count_texels, read_texel, write_texel

_CUBE_FACE_COUNT = 6
_SUPPORTED_IMAGE_OPERANDS = frozenset(
    {"None", "Bias", "Lod", "Grad", "ConstOffset", "Offset", "ConstOffsets", "Sample", "Nontemporal"}
    | {"MakeTexelAvailable", "MakeTexelVisible", "NonPrivateTexel", "VolatileTexel", "SignExtend", "ZeroExtend"}
)


def _lower_image_instruction(
    operation: Callable[..., Expression | None], emitter: Emitter, image: Symbol, *operands: object
) -> Expression | None:
    """`operation` takes an ImageAccess, and the operands between the image and the Image Operands mask."""
    mask_position = next((index for index, one in enumerate(operands) if isinstance(one, frozenset)), len(operands))
    mask = next((operand for operand in operands if isinstance(operand, frozenset)), frozenset())
    if unsupported := mask - _SUPPORTED_IMAGE_OPERANDS:
        message = f"The image operand {min(unsupported)} is not supported in WGSL; {get_advice(min(unsupported))}"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
    image_operands: dict[str, list[Symbol]] = {}
    for parsed, operand in zip(emitter.inst.template.operands[1:], operands, strict=True):
        if parsed.parent_enumerant and isinstance(operand, Symbol):
            image_operands.setdefault(parsed.parent_enumerant, []).append(operand)

    def build_access(handles: Sequence[LValue]) -> Expression | None:
        match handles[0], handles[-1]:
            case HandleLValue(
                texture_info=TextureInfo() as info, texture=Expression() as texture
            ), HandleLValue() as samplers:
                _check_signedness(info, mask)
                value = operation(
                    ImageAccess(emitter, info, texture, samplers, image_operands), *operands[:mask_position]
                )
                return value and _convert_to_result_type(emitter, value)
            case HandleLValue(texture_info=TextureInfo(dim=Dim.Buffer)), _:
                message = "In WGSL only a call says which buffer a texel buffer parameter is; add the callers"
                raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
        raise TypeError("the Image operand is not a texture")

    sources = split_sampled_image(emitter.database, image)
    lvalues = [resolve_lvalue(emitter, source) for source in sources]
    # In a `switch` that splits a quad, there would be no derivatives to select the level by.
    must_not_branch = (
        emitter.inst.op in IMPLICIT_LOD_OPS
        and any(isinstance(lvalue, DynamicLValue) for lvalue in lvalues)
        and any(_is_non_uniform(emitter.database, source) for source in sources)
    )
    dispatch = dispatch_by_select if must_not_branch else dispatch_by_switch
    return dispatch(emitter, lvalues, emitter.result_type if emitter.inst.result else VOID, build_access)


def _check_signedness(info: TextureInfo, mask: frozenset[str]) -> None:
    """SignExtend and ZeroExtend state the signedness of the bound format, which in WGSL is part of the type."""
    for name, scalar in EXTENSION_SCALARS.items():
        if name in mask and info.scalar is not scalar:
            expected, actual = format_wgsl_type(make_vector_type(scalar, 1)), format_wgsl_type(info.type)
            message = f"{name} requires a texture of {expected}, but this image is a {actual} in WGSL"
            raise TranslationError(
                UNSUPPORTED_INSTRUCTION, f"{message}; declare it with a Sampled Type of that signedness"
            )


def _is_non_uniform(database: QueryDatabase, handle: Symbol) -> bool:
    """Compilers differ in which id on the way to `handle` they decorate NonUniform."""
    root, indexes, instructions = trace_pointer(database, handle)
    # Treating a uniform handle as non-uniform is only slower.
    if len(instructions) == MAX_LISTED_INSTRUCTIONS:
        return True
    ids = [one for one in (root, *indexes, *(inst.result for inst in instructions)) if isinstance(one, Symbol)]
    if any(database.get_decorations(symbol).has(Decoration.NonUniform) for symbol in ids):
        return True
    definition = database.get_definition(root)
    return definition.op == Op.SampledImage and _is_non_uniform(database, definition.operands[0])


def _convert_to_result_type(emitter: Emitter, value: Expression) -> Expression:
    type = emitter.result_type
    if value.type.length > type.length:
        value = make_swizzle(value, range(type.length))
    elif value.type.length < type.length:
        defaults = [make_literal(default, F32) for default in (0.0, 0.0, 1.0)]
        value = make_composite(type.with_scalar(Scalar.F32), [value, *defaults[: type.length - 1]])
    return cast_signedness(value, type.scalar) if type.is_integer else convert_number(emitter.database, value, type)


def _locate_texel(access: ImageAccess, coordinate: Symbol) -> tuple[Expression, Expression | None]:
    """Return the position and layer of one texel."""
    database = access.emitter.database
    (position, layer, _), offset = access.split_coordinate(coordinate), access.get_offset()
    if access.texture_info.dim == Dim.SubpassData:
        offset = None if position.value == (0, 0) else position
        pixel = make_swizzle(get_implicit_input(database, BuiltIn.FragCoord), [0, 1])
        position = convert_number(database, pixel, make_vector_type(Scalar.I32, 2))
    if offset:
        position = build_operation(
            database, "+", position.type, position, cast_signedness(offset, position.type.scalar)
        )
    return position, layer


def _fetch_texel(access: ImageAccess, coordinate: Symbol) -> Expression:
    if access.texture_info.buffer:
        return read_texel(access, coordinate)
    position, layer = _locate_texel(access, coordinate)
    sample_or_level = access.get_image_operand(ImageOperands.Sample) or access.get_image_operand(ImageOperands.Lod)
    if not access.texture_info.access:
        return access.call_texel_function(
            "textureLoad", access.texture, position, layer, sample_or_level or make_i32(0)
        )
    if sample_or_level:
        raise access.make_error("select a level of", "bind a view of that level")
    return access.call_texel_function("textureLoad", access.texture, position, layer, effect=Effect.READS_SHARED)


def _write_texel(access: ImageAccess, coordinate: Symbol, texel: Symbol) -> None:
    if not access.texture_info.access:
        raise access.make_error("write to", "declare the image with Sampled 2")
    if ImageOperands.Lod in access.image_operands:
        raise access.make_error("select a level of", "bind a view of that level")
    emitter, type = access.emitter, make_vector_type(access.texture_info.scalar, 4)
    value = cast_signedness(emitter.get_operand(texel), type.scalar)
    value = convert_number(emitter.database, value, value.type.with_scalar(type.scalar))
    padded = make_composite(type, [value, *[make_zero(type.element)] * (type.length - value.type.length)])
    if access.texture_info.buffer:
        write_texel(access, coordinate, padded)
        return
    arguments = access.texture, *_locate_texel(access, coordinate), padded
    emitter.emit_call(access.call_texel_function("textureStore", *arguments, effect=Effect.WRITES_SHARED))


def _query_size(access: ImageAccess, level: Symbol | None = None) -> Expression:
    info = access.texture_info
    if info.buffer:
        return count_texels(access)
    count = 2 if info.dim == Dim.Cube else COORDINATE_COUNTS[info.dim]
    levels = [access.emitter.get_operand(level)] if level and not info.access else []
    size = make_runtime_call("textureDimensions", make_vector_type(Scalar.U32, count), access.texture, *levels)
    if not info.is_arrayed:
        return size
    layer_count = access.call_count_function("textureNumLayers")
    if info.dim == Dim.Cube and info.access:
        layer_count = make_binary("/", U32, layer_count, make_u32(_CUBE_FACE_COUNT))
    return make_composite(make_vector_type(Scalar.U32, count + 1), [size, layer_count])


_OPERATIONS: dict[str, Callable[..., Expression | None]] = {
    **{
        f"OpImageSample{projection}{comparison}{level}Lod": partial(sample_texture, bool(projection))
        for projection in ("", "Proj")
        for comparison in ("", "Dref")
        for level in ("Implicit", "Explicit")
    },
    Op.ImageGather: partial(gather_texels, False),
    Op.ImageDrefGather: partial(gather_texels, True),
    Op.ImageFetch: _fetch_texel,
    Op.ImageRead: _fetch_texel,
    Op.ImageWrite: _write_texel,
    Op.ImageQuerySize: _query_size,
    Op.ImageQuerySizeLod: _query_size,
    Op.ImageQueryLevels: partial(ImageAccess.call_count_function, function="textureNumLevels"),
    Op.ImageQuerySamples: partial(ImageAccess.call_count_function, function="textureNumSamples"),
}
LOWERINGS.update({op: partial(_lower_image_instruction, operation) for op, operation in _OPERATIONS.items()})
