"""Declares textures and samplers. WGSL has no combined image sampler, so one is split in two."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...grammar.names import Dim
from ...model import Symbol
from ..analysis.resources import BufferKind, are_used_together, get_binding_aliases
from ..analysis.usage import get_resource_type
from ..ast.constructors import make_identifier, make_index_access
from ..ast.expressions import Expression, Global, Identifier, Storage
from ..ast.types import WgslType, make_opaque_type, make_vector_type
from ..builder import FunctionBuilder
from ..globals.bindings import BindingPoint, declare_resource, get_binding_point, get_element_binding
from ..globals.names import derive_name, get_global_name
from ..globals.textures import (
    COMPARISON_SAMPLER,
    SAMPLER,
    SamplerUsage,
    TextureInfo,
    check_texture_access,
    has_sampler,
    infer_sampler_usage,
    infer_texture,
)
from ..operators.folding import guard_index
from ..query import QueryDatabase, query
from .lvalues import LValue, ReferenceLValue, SplitLValue
from .resource_arrays import split_resource_array

_HANDLE = make_opaque_type("handle")


@dataclass(slots=True)
class HandleLValue(LValue):
    """A texture, a sampler, or both."""

    texture_info: TextureInfo | None
    texture: Identifier | None
    sampler: Identifier | None
    comparison_sampler: Identifier | None

    @property
    def identifiers(self) -> list[Identifier]:
        return [identifier for identifier in (self.texture, self.sampler, self.comparison_sampler) if identifier]

    def select_part(self, builder: FunctionBuilder, index: Expression) -> LValue:
        """For OpImageTexelPointer."""
        if not (self.texture and self.texture_info and self.texture_info.buffer):
            raise TypeError("a texture or sampler has no parts")
        element = make_index_access(self.texture, guard_index(builder.database, index, 0))
        return ReferenceLValue(make_vector_type(self.texture_info.scalar, 1), element)


def iter_handles(lvalue: LValue) -> Iterator[HandleLValue]:
    """Yield `lvalue`, or each element of it if it is an array."""
    if isinstance(lvalue, SplitLValue):
        for part in lvalue.parts:
            yield from iter_handles(part)
    elif isinstance(lvalue, HandleLValue):
        yield lvalue
    else:
        raise TypeError("the lvalue is not a texture or sampler")


def create_handle(
    info: TextureInfo | None, usage: SamplerUsage, create_identifier: Callable[[str, WgslType], Identifier]
) -> HandleLValue:
    """`create_identifier` takes a name suffix, which is empty for the first identifier of the handle, and a type."""
    if info and info.dim == Dim.Buffer:
        return HandleLValue(_HANDLE, info, info.buffer and make_identifier(info.buffer, info.type), None, None)
    suffixes = iter(("", "sampler", "comparison") if info else ("", "comparison"))
    texture = create_identifier(next(suffixes), info.type) if info else None
    sampler = create_identifier(next(suffixes), SAMPLER) if usage.is_non_comparing else None
    comparison_sampler = create_identifier(next(suffixes), COMPARISON_SAMPLER) if usage.is_comparing else None
    return HandleLValue(_HANDLE, info, texture, sampler, comparison_sampler)


def declare_handle(database: QueryDatabase, variable: Symbol) -> LValue:
    info, usage = infer_texture(database, variable), infer_sampler_usage(database, variable)
    # A sampler that is never used is still bound.
    if not usage.is_comparing and has_sampler(variable.type):
        usage = SamplerUsage(is_non_comparing=True)
    if info:
        check_texture_access(database, variable, info)
    views = _find_image_views(database, get_binding_aliases(database, variable)[0])
    options = database.options

    def declare_element(index: int | None) -> LValue:
        base_point = _get_view_binding_point(database, variable, views)
        name, point = get_element_binding(database, get_global_name(database, variable), base_point, index)

        def create_identifier(suffix: str, type: WgslType) -> Identifier:
            return make_identifier(Global(derive_name(database, name, suffix) if suffix else name), type)

        if info and info.dim == Dim.Buffer:
            return create_handle(_declare_texel_buffer(database, variable, point, name, info), usage, create_identifier)
        handle = create_handle(info, usage, create_identifier)
        if info:
            kind = "storage-texture" if info.access else "texture"
            declare_resource(database, variable, point, name, kind, info.type, list(_iter_notes(name, info)))
        if views:
            reason = f"it is the sampler for the texture at binding {point.binding}"
            point = point.move_by(options.sampler_binding_offset, reason, "--sampler-binding-offset")
        if handle.sampler:
            declare_resource(database, variable, point, handle.sampler.symbol.name, "sampler", SAMPLER)
            reason = f"it does the comparisons of the sampler at binding {point.binding}"
            point = point.move_by(options.comparison_binding_offset, reason, "--comparison-binding-offset")
        if sampler := handle.comparison_sampler:
            declare_resource(database, variable, point, sampler.symbol.name, "comparison-sampler", COMPARISON_SAMPLER)
        return handle

    return split_resource_array(database, variable.type.pointee, declare_element)


def _declare_texel_buffer(
    database: QueryDatabase, variable: Symbol, point: BindingPoint, name: str, info: TextureInfo
) -> TextureInfo:
    """Return `info` with its `buffer`."""
    is_read_only = info.access == "read"
    kind = BufferKind.READ_ONLY if is_read_only else BufferKind.READ_WRITE
    note = f"{name} was a texel buffer, and is a storage buffer of {info.texel_format} texels"
    declare_resource(database, variable, point, name, kind, info.type, [note], {"texel_format": info.texel_format})
    return info._replace(buffer=Global(name, Storage.IMMUTABLE if is_read_only else Storage.SHARED))


@query
def _find_image_views(database: QueryDatabase, first_alias: Symbol) -> dict[Symbol, int]:
    """Number the images at the binding of `first_alias`. All get 0 unless an entry point uses several."""
    aliases = get_binding_aliases(database, first_alias)
    images = [alias for alias in aliases if get_resource_type(database.get_type(alias)).image]
    is_shared = len(images) > 1 and are_used_together(database, images)
    return {image: index if is_shared else 0 for index, image in enumerate(images)}


def _get_view_binding_point(database: QueryDatabase, variable: Symbol, views: dict[Symbol, int]) -> BindingPoint:
    """An entry point cannot use one binding as two of `views`, so the host binds the texture again for each other."""
    point = get_binding_point(database, variable)
    if not (index := views.get(variable)):
        return point
    reason = f"it is another view of the texture at binding {point.binding}"
    return point.move_by(index * database.options.array_binding_stride, reason, "--array-binding-stride")


def _iter_notes(name: str, info: TextureInfo) -> Iterator[str]:
    if info.dim == Dim.SubpassData:
        yield f"{name} was a subpass input, and is a texture that is read at the fragment's position"
    if info.dim == Dim.Cube and info.access:
        yield f"{name} was a cube storage image, and is an array with a layer for each face"
