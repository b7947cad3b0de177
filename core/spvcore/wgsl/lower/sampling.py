"""Sampling and gathering: the image instructions that go through a sampler."""

from collections.abc import Iterable

from ...grammar.names import ImageOperands
from ...model import Symbol
from ...support.diagnostics import Code
from ..ast.constructors import (
    cast_signedness,
    extract_part,
    extract_parts,
    make_binary,
    make_composite,
    make_constant,
    make_i32,
    make_runtime_call,
    make_zero,
)
from ..ast.expressions import Effect, Expression
from ..ast.types import F32, Scalar, make_vector_type
from ..errors import UNSUPPORTED_INSTRUCTION, TranslationError
from ..operators.evaluation import iter_scalars
from ..operators.folding import build_operation, convert_number, defer_to_runtime
from ..operators.polyfills import call_polyfill, declare_polyfill
from .image_access import Coordinates, ImageAccess, round_to_integer

BASE_LEVEL = Code("wgsl-base-level", "WGSL can only read mip level 0 here, but the sampler may select another level.")

_OFFSET_RANGE = range(-8, 8)
_MIN_BIAS, _MAX_BIAS = -16, 15.99


def _get_offset_argument(access: ImageAccess, offset: Expression | None) -> Expression | None:
    """Return `offset` as a constant, if WGSL accepts it as an argument."""
    if (
        offset
        and access.texture_info.dim != "1D"
        and offset.value
        and all(value in _OFFSET_RANGE for value in offset.value)
    ):
        return make_constant(offset.value, offset.type)
    return None


def _offset_position(access: ImageAccess, position: Expression, offset: Expression) -> Expression:
    """Return `position` moved by `offset` texels of mip level 0."""
    database, type = access.emitter.database, position.type
    size = convert_number(
        database, make_runtime_call("textureDimensions", type.with_scalar(Scalar.U32), access.texture), type
    )
    texels = convert_number(database, cast_signedness(offset, Scalar.I32), type)
    return make_binary("+", type, position, make_binary("/", type, texels, size))


def _are_all_zero(access: ImageAccess, operands: Iterable[Symbol]) -> bool:
    values = [access.emitter.get_operand(operand).value for operand in operands]
    return None not in values and not any(iter_scalars(tuple(values)))


def _require_base_level(access: ImageAccess, capability: str) -> None:
    """For a translation that depends on the size of the level, which a shader cannot ask its sampler to choose."""
    level = access.image_operands.get(ImageOperands.Lod)
    if not level or not _are_all_zero(access, level):
        message = f"{capability} only at an explicit level of 0; use that level, or OpImageFetch"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
    if not access.emitter.database.options.assume_base_level:
        flag = "--assume-base-level"
        message = f"{capability} only at mip level 0; if the sampler's lodMinClamp is 0, use {flag}"
        raise TranslationError(BASE_LEVEL, message, flag=flag)


def sample_texture(
    is_projected: bool, access: ImageAccess, coordinate: Symbol, reference: Symbol | None = None
) -> Expression:
    """`reference` is the Dref operand of a depth comparison."""
    info, operands = access.texture_info, access.image_operands
    coordinates, offset = access.split_coordinate(coordinate, is_projected), access.get_offset()
    if info.scalar is not Scalar.F32:
        return _sample_integers(access, coordinates, offset)
    offset_argument = _get_offset_argument(access, offset)
    if offset and not offset_argument:
        if info.dim != "1D":
            _require_base_level(access, "WGSL can sample with an offset that is computed, or outside -8 to 7,")
        coordinates = coordinates._replace(position=_offset_position(access, coordinates.position, offset))
    level_operands = [name for name in (ImageOperands.Bias, ImageOperands.Grad) if name in operands]
    if info.dim == "1D" and level_operands:
        return _sample_1d(access, coordinates.position)
    for name in level_operands if info.is_depth else ():
        if not (reference and _are_all_zero(access, operands[name])):
            raise access.make_error(f"use {name} on", "remove the operand")
    if reference:
        return _sample_with_comparison(access, coordinates, access.emitter.get_operand(reference), offset_argument)
    return _sample_floats(access, coordinates, offset_argument)


def _sample_floats(access: ImageAccess, coordinates: Coordinates, offset: Expression | None) -> Expression:
    emitter = access.emitter
    leading = access.texture, access.get_sampler(False), coordinates.position, coordinates.layer
    if level := access.get_image_operand(ImageOperands.Lod):
        level = round_to_integer(emitter, level) if access.texture_info.is_depth else level
        return access.call_texel_function("textureSampleLevel", *leading, level, offset)
    if gradients := access.image_operands.get(ImageOperands.Grad):
        return access.call_texel_function("textureSampleGrad", *leading, *map(emitter.get_operand, gradients), offset)
    bias = access.get_image_operand(ImageOperands.Bias)
    if bias and not (bias.value is not None and _MIN_BIAS <= bias.value <= _MAX_BIAS):
        bias = defer_to_runtime(emitter.database, bias)
    function = "textureSampleBias" if bias else "textureSample"
    return access.call_texel_function(function, *leading, bias, offset, effect=Effect.CONVERGENT)


def _sample_with_comparison(
    access: ImageAccess, coordinates: Coordinates, reference: Expression, offset: Expression | None
) -> Expression:
    position, layer, divisor = coordinates
    depth = build_operation(access.emitter.database, "/", F32, reference, divisor) if divisor else reference
    arguments = access.texture, access.get_sampler(True), position, layer, depth, offset
    if access.image_operands.keys().isdisjoint((ImageOperands.Lod, ImageOperands.Grad)):
        return access.call_texel_function("textureSampleCompare", *arguments, effect=Effect.CONVERGENT)
    if not _are_all_zero(access, access.image_operands.get(ImageOperands.Lod, ())):
        message = "With an explicit level of detail, WGSL compares depths only at level 0; bind a view of that level"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
    return access.call_texel_function("textureSampleCompareLevel", *arguments)


def _sample_integers(access: ImageAccess, coordinates: Coordinates, offset: Expression | None) -> Expression:
    """Vulkan never filters integers, so this is one texel."""
    if access.texture_info.dim != "2D":
        raise access.make_error("sample integers from", "use OpImageFetch")
    _require_base_level(access, "WGSL can sample a texture of integers")
    position, layer, _ = coordinates
    template = "nearest_layer_texel" if layer else "nearest_texel"
    function = declare_polyfill(access.emitter.database, template, make_vector_type(access.texture_info.scalar, 1))
    offset = offset or make_zero(make_vector_type(Scalar.I32, 2))
    return access.call_texel_function(function, access.texture, access.get_sampler(False), position, layer, offset)


def _sample_1d(access: ImageAccess, position: Expression) -> Expression:
    """A 1D texture has one level, so a bias or gradient only selects the minification or magnification filter."""
    emitter, bias = access.emitter, access.get_image_operand(ImageOperands.Bias)
    gradients: list[Expression]
    if bias:
        position = emitter.spill_to_let(position, "position")
        gradients = [make_runtime_call(name, F32, position, effect=Effect.CONVERGENT) for name in ("dpdx", "dpdy")]
    else:
        gradients = [emitter.get_operand(gradient) for gradient in access.image_operands[ImageOperands.Grad]]
    level = call_polyfill(
        emitter.database, "level_1d", F32, access.call_count_function("textureDimensions"), *gradients
    )
    level = make_binary("+", F32, level, bias) if bias else level
    return access.call_texel_function("textureSampleLevel", access.texture, access.get_sampler(False), position, level)


def gather_texels(is_comparing: bool, access: ImageAccess, coordinate: Symbol, operand: Symbol) -> Expression:
    """`operand` is Dref if `is_comparing`, and otherwise Component."""
    emitter, operands = access.emitter, access.image_operands
    if ImageOperands.Bias in operands or ImageOperands.Lod in operands:
        raise TranslationError(UNSUPPORTED_INSTRUCTION, "WGSL gathers only from level 0; bind a view of the level")
    component = None if is_comparing else emitter.get_constant_operand(operand, "the component to gather")
    if access.texture_info.is_depth and component:
        return make_constant(float(component == 3), make_vector_type(Scalar.F32, 4))
    position, layer, _ = access.split_coordinate(coordinate)
    depth = emitter.get_operand(operand) if is_comparing else None
    selector = None if component is None or access.texture_info.is_depth else make_i32(component % 4)

    def build_gather(center: Expression, offset: Expression | None = None) -> Expression:
        arguments = selector, access.texture, access.get_sampler(is_comparing), center, layer, depth, offset
        return access.call_texel_function("textureGatherCompare" if is_comparing else "textureGather", *arguments)

    if offsets := access.get_image_operand(ImageOperands.ConstOffsets):
        position = emitter.spill_to_let(position, "position")
        gathers = [build_gather(_offset_position(access, position, offset)) for offset in extract_parts(offsets)]
        return make_composite(
            make_vector_type(access.texture_info.scalar, 4), [extract_part(one, 3) for one in gathers]
        )
    offset = access.get_offset()
    argument = _get_offset_argument(access, offset)
    return build_gather(_offset_position(access, position, offset) if offset and not argument else position, argument)
