"""Infers the WGSL types of textures and samplers.

Whether a texture holds depth, whether a sampler compares, and whether a storage texture is read or written are all part
of the WGSL type, and are inferred from the uses of the variable or parameter.
"""

import re
from typing import NamedTuple

from ...grammar import CORE, Op
from ...grammar.names import Decoration, Dim, ExecutionModel, ImageOperands
from ...model import Symbol, Type
from ..analysis.pointers import is_texel_buffer
from ..analysis.usage import collect_user_opcodes, get_resource_type, iter_transitive_users
from ..ast.expressions import Global
from ..ast.types import U32, Scalar, WgslType, make_array_type, make_atomic_type, make_opaque_type, make_vector_type
from ..errors import UNSUPPORTED_RESOURCE, TranslationError
from ..printer import format_wgsl_type
from ..query import QueryDatabase, query
from .definitions import translate_type
from .texel_formats import (
    BUFFER_LAYOUTS,
    STORAGE_FORMAT_FLAG,
    TEXEL_FORMAT_FLAG,
    TEXTURE_LAYOUTS,
    find_binding_points,
    find_requested_format,
    get_declared_format,
)
from .types import get_type_id

SAMPLER, COMPARISON_SAMPLER = make_opaque_type("sampler"), make_opaque_type("sampler_comparison")
EXTENSION_SCALARS = {ImageOperands.SignExtend: Scalar.I32, ImageOperands.ZeroExtend: Scalar.U32}
"""These image operands state the signedness of the bound format, and take precedence over the Sampled Type."""

_COMPARING_OPS = frozenset(name for name in CORE.by_name if name.startswith("OpImage") and "Dref" in name)
_SAMPLING_OPS = frozenset(name for name in CORE.by_name if re.match("OpImage.*(Sample[^d]|Gather|Lod$)", name))
_NON_COMPARING_OPS = _SAMPLING_OPS - _COMPARING_OPS - {Op.ImageQuerySizeLod, Op.ImageQuerySamples}

_DIMENSIONS = {"1D": "1d", "2D": "2d", "3D": "3d", Dim.Cube: "cube", Dim.SubpassData: "2d"}
_DIMENSIONS_BY_FAMILY = {
    "texture": ("1d", "2d", "2d_array", "3d", "cube", "cube_array", "multisampled_2d"),
    "texture_depth": ("2d", "2d_array", "cube", "cube_array", "multisampled_2d"),
    "texture_storage": ("1d", "2d", "2d_array", "3d"),
}
_READ_WRITE_FORMAT = re.compile(r"(r|rgba)(8unorm|(8|16|32)[us]int|(16|32)float)")
"""With the texture-formats-tier2 feature. No feature allows read_write access to any other format."""
_WRITE_ONLY_FORMAT = "bgra8unorm"


class TextureInfo(NamedTuple):
    type: WgslType
    dim: str
    """The SPIR-V Dim."""
    is_arrayed: bool
    scalar: Scalar
    is_depth: bool
    access: str
    """Empty unless it is a storage texture or a texel buffer."""
    texel_format: str
    """Empty where `access` is."""
    buffer: Global | None = None
    """The storage buffer that a texel buffer is. It is never passed: each callee is specialized for it."""


class SamplerUsage(NamedTuple):
    """A sampler that is used both ways becomes two."""

    is_non_comparing: bool = False
    is_comparing: bool = False


def has_sampler(type: Type) -> bool:
    """A texel buffer has none, even where its type is a sampled image."""
    return get_resource_type(type).op != Op.TypeImage and not is_texel_buffer(type)


def infer_sampler_usage(database: QueryDatabase, handle: Symbol) -> SamplerUsage:
    if not has_sampler(database.get_type(handle)):
        return SamplerUsage()
    ops = collect_user_opcodes(database, handle)
    return SamplerUsage(not _NON_COMPARING_OPS.isdisjoint(ops), not _COMPARING_OPS.isdisjoint(ops))


def infer_texture(database: QueryDatabase, handle: Symbol) -> TextureInfo | None:
    """Return the texture that a variable or parameter needs, or None if it is a sampler."""
    type = get_resource_type(database.get_type(handle))
    if not type.image:
        return None
    ops = collect_user_opcodes(database, handle)
    is_written = Op.ImageWrite in ops
    is_read = Op.ImageRead in ops or (database.get_decorations(handle).has(Decoration.NonWritable) and not is_written)
    # A storage image that is only queried can have any access mode, and a vertex shader allows only `read`.
    if type.image.sampled == 2 and not is_read and not is_written:
        is_read = is_used_in_vertex_shader(database, handle)
    access = "write" if not is_read else "read_write" if is_written else "read"
    is_depth = not _COMPARING_OPS.isdisjoint(ops)
    if type.image.dim == Dim.Buffer and not is_written:
        access = "read"
    return translate_image_type(database, type, is_depth, access, handle)


@query
def _find_extension_scalar(database: QueryDatabase, handle: Symbol) -> Scalar | None:
    """Return the scalar that the image operands on `handle` require, if they agree on one."""
    operands = (operand for user, _ in iter_transitive_users(database, handle) for operand in user.operands)
    masks = [operand for operand in operands if isinstance(operand, frozenset)]
    scalars = {scalar for name, scalar in EXTENSION_SCALARS.items() if any(name in mask for mask in masks)}
    return scalars.pop() if len(scalars) == 1 else None


def is_used_in_vertex_shader(database: QueryDatabase, handle: Symbol) -> bool:
    return ExecutionModel.Vertex in database.get_execution_models(database.get_referrers(handle))


def translate_image_type(
    database: QueryDatabase, type: Type, is_depth: bool, access: str, handle: Symbol | None = None
) -> TextureInfo:
    """`type` is an image or sampled image. `handle` is the variable or parameter that has it, if there is one."""
    image = type.image
    assert image
    inst = database.get_definition(get_type_id(type if type.op == Op.TypeImage else type.element))
    if image.dim not in _DIMENSIONS and image.dim != Dim.Buffer:
        raise TranslationError(UNSUPPORTED_RESOURCE, f"WGSL has no {image.dim} textures; use a 2D image", inst)
    sampled = translate_type(database, image.sampled_type)
    if sampled.emulated:
        message = f"WGSL has no images of {image.sampled_type.width}-bit integers; use 32-bit channels"
        raise TranslationError(UNSUPPORTED_RESOURCE, message, inst)
    if handle and sampled.is_integer and (integer_scalar := _find_extension_scalar(database, handle)):
        sampled = make_vector_type(integer_scalar, 1)
    if image.dim == Dim.Buffer:
        has_atomics = handle is not None and Op.ImageTexelPointer in collect_user_opcodes(database, handle)
        return _describe_texel_buffer(_translate_texel_format(database, type, sampled, handle), access, has_atomics)
    is_storage = image.sampled == 2 and image.dim != Dim.SubpassData
    family = "texture_storage" if is_storage else "texture_depth" if is_depth else "texture"
    if is_storage and image.dim == Dim.Cube:
        dimension = "2d_array"
    else:
        dimension = f"{'multisampled_' if image.multisampled else ''}{_DIMENSIONS[image.dim]}"
        dimension += "_array" if image.arrayed else ""
    name = f"{family}_{dimension}"
    if dimension not in _DIMENSIONS_BY_FAMILY[family] or sampled.scalar not in (Scalar.F32, Scalar.I32, Scalar.U32):
        message = (
            f"WGSL has no {name} of {format_wgsl_type(sampled) or 'void'}; use a 2D or 2D array image of 32-bit texels"
        )
        raise TranslationError(UNSUPPORTED_RESOURCE, message, inst)
    if is_storage:
        texel_format = _translate_texel_format(database, type, sampled, handle)
        texture = make_opaque_type(name, texel_format, access)
    else:
        texel_format = access = ""
        texture = make_opaque_type(name) if is_depth else make_opaque_type(name, sampled)
    return TextureInfo(texture, image.dim, bool(image.arrayed), sampled.scalar, is_depth, access, texel_format)


def _translate_texel_format(database: QueryDatabase, type: Type, sampled: WgslType, handle: Symbol | None) -> str:
    """--texel-format overrides the Image Format, which some compilers guess from the type of a texel."""
    image, inst = type.image, database.find_definition(get_type_id(type))
    assert image
    is_buffer = image.dim == Dim.Buffer
    requested = find_requested_format(database, handle) if handle else None
    name = requested or get_declared_format(image) or (None if is_buffer else database.options.storage_format)
    flag = _describe_format_flag(database, handle)
    if name is None and is_buffer:
        message = f"WGSL has no texel buffers, and a storage buffer needs the format of the view; give it with {flag}"
        raise TranslationError(UNSUPPORTED_RESOURCE, message, inst, TEXEL_FORMAT_FLAG)
    if name is None:
        advice = f"give it with {flag}, or one for all with {STORAGE_FORMAT_FLAG}"
        message = f"A WGSL storage texture must state its format; {advice}"
        raise TranslationError(UNSUPPORTED_RESOURCE, message, inst, STORAGE_FORMAT_FLAG)
    layout = (BUFFER_LAYOUTS if is_buffer else TEXTURE_LAYOUTS).get(name)
    if layout is None or layout.scalar is not sampled.scalar:
        message = f"WGSL has no storage format {name!r} that holds {format_wgsl_type(sampled)}"
        raise TranslationError(UNSUPPORTED_RESOURCE, f"{message}; choose another format with {flag}", inst)
    return name


def _describe_format_flag(database: QueryDatabase, handle: Symbol | None) -> str:
    points = find_binding_points(database, handle) if handle else []
    return "{} {}:{}=FORMAT".format(TEXEL_FORMAT_FLAG, *(points[0] if points else ("SET", "BINDING")))


def _describe_texel_buffer(texel_format: str, access: str, has_atomics: bool) -> TextureInfo:
    layout = BUFFER_LAYOUTS[texel_format]
    element, is_written = layout.element_type, "write" in access
    if has_atomics and (layout.is_packed or len(layout.widths) > 1):
        message = f"Atomic operations need a texel buffer of one 32-bit channel, not {texel_format}; use r32uint"
        raise TranslationError(UNSUPPORTED_RESOURCE, message)
    if has_atomics or (is_written and layout.texels_per_element > 1):
        element = make_atomic_type(element if element.is_integer else U32)
    access = "read_write" if is_written or has_atomics else "read"
    return TextureInfo(make_array_type(element, 0), Dim.Buffer, False, layout.scalar, False, access, texel_format)


def check_texture_access(database: QueryDatabase, variable: Symbol, texture: TextureInfo) -> None:
    """Reject an access mode that WebGPU never allows for this stage or texel format."""
    if "write" in texture.access and is_used_in_vertex_shader(database, variable):
        message = "A WGSL vertex shader cannot use a writable texture; move the writes to a compute shader"
        raise TranslationError(UNSUPPORTED_RESOURCE, message, database.find_definition(variable))
    if texture.dim == Dim.Buffer:
        return
    if texture.access == "read_write" and not _READ_WRITE_FORMAT.fullmatch(texture.texel_format):
        advice = "use an r or rgba format, such as r32float or rgba16float, or read and write separate images"
    elif texture.access == "read" and texture.texel_format == _WRITE_ONLY_FORMAT:
        advice = "use rgba8unorm"
    else:
        return
    image = get_resource_type(database.get_type(variable)).image
    flag = STORAGE_FORMAT_FLAG if image and not get_declared_format(image) else None
    flag = TEXEL_FORMAT_FLAG if find_requested_format(database, variable) else flag
    message = f"{variable.name} needs {texture.access} access, which WebGPU does not allow for {texture.texel_format}"
    advice = f"choose another {flag}" if flag else advice
    raise TranslationError(UNSUPPORTED_RESOURCE, f"{message}; {advice}", database.find_definition(variable), flag)
