"""Declares uniform buffers, storage buffers and push constants.

Terms:
    view: one of several variables with the same set and binding. WGSL allows an entry point only one variable for each
        binding, so the views that are used together become one array of words.
"""

from collections.abc import Sequence

from ...grammar.names import StorageClass
from ...model import Symbol, TokenSpan, UnresolvedDiagnostic
from ..analysis.resources import (
    BufferKind,
    are_used_together,
    get_binding_aliases,
    is_declared_read_only,
    is_storage_buffer,
)
from ..analysis.usage import find_atomic_targets
from ..ast.constructors import make_identifier
from ..ast.declarations import VariableDeclaration
from ..ast.expressions import Global, Storage
from ..ast.types import U32, Member, Scalar, TypeKind, WgslType, make_array_type, make_atomic_type, make_vector_type
from ..errors import UNSUPPORTED_RESOURCE, TranslationError
from ..globals.bindings import BINDING_CHANGED, BindingPoint, declare_resource, get_binding_point, get_element_binding
from ..globals.definitions import translate_type_partially
from ..globals.layout import find_stored_type, is_uniform_compatible
from ..globals.names import get_global_name
from ..globals.packing import has_partial_word_stores, measure_extent
from ..globals.stage_linking import get_linked_buffer_kind
from ..globals.types import check_array_lengths, get_type_id, iter_nested_types
from ..printer import format_wgsl_type
from ..query import QueryDatabase, query
from .lvalues import LValue, ReferenceLValue
from .raw_buffers import BufferLValue, RawBufferLValue
from .resource_arrays import split_resource_array

_PUSH_CONSTANT_BINDING = (0, 499)
"""Below the samplers that are split off, and above nearly every binding that an author picks."""
_MAX_IMMEDIATE_SIZE = 64
"""WebGPU's default maxImmediateSize, in bytes."""
_VEC4U = make_vector_type(Scalar.U32, 4)


def declare_buffer(database: QueryDatabase, variable: Symbol) -> LValue:
    views = _find_views(database, variable)
    kinds = {get_linked_buffer_kind(database, view) for view in views}
    kind = BufferKind.READ_WRITE if BufferKind.READ_WRITE in kinds else kinds.pop()
    owner = views[0]
    owner_name, notes = get_global_name(database, owner), []
    if len(views) > 1:
        notes.append(f"{owner_name} is read as words, since the shader views its binding as several types")
    if kind is BufferKind.READ_ONLY and not all(is_declared_read_only(database, view) for view in views):
        notes.append(f"{owner_name} is read-only, as a storage buffer must be in a vertex shader")

    def declare_element(index: int | None) -> LValue:
        name, point = get_element_binding(database, owner_name, get_binding_point(database, owner), index)
        lvalue, stored = _build_contents(database, variable, views, name, kind)
        declare_resource(database, owner, point, name, kind, stored, notes)
        return lvalue

    return split_resource_array(database, variable.type.pointee, declare_element)


@query
def _are_push_constants_used_together(database: QueryDatabase) -> bool:
    blocks = database.find_variables(StorageClass.PushConstant)
    return len(blocks) > 1 and are_used_together(database, blocks)


def declare_push_constants(database: QueryDatabase, variable: Symbol) -> LValue:
    inst, name = database.get_definition(variable), get_global_name(database, variable)
    type = _get_block_type(database, variable)
    stored, requested_binding = find_stored_type(database, variable, type), database.options.push_constant_binding
    if _are_push_constants_used_together(database):
        message = "An entry point can use only one block of push constants; merge the blocks"
        raise TranslationError(UNSUPPORTED_RESOURCE, message, inst)
    obstacle = _find_immediate_obstacle(stored)
    if stored and not requested_binding and not obstacle:
        message = f"{name} holds the push constants, as immediate data"
        note = UnresolvedDiagnostic(BINDING_CHANGED, message, TokenSpan.from_result(inst))
        interface = {"name": name, "kind": "immediate", "type": format_wgsl_type(stored), "size": stored.size}
        database.add_declaration(
            VariableDeclaration(name, stored, "immediate", origin=inst, notes=(note,), interface=interface)
        )
        return BufferLValue(type, make_identifier(Global(name), stored))
    reason = "it holds the push constants" + ("" if requested_binding else f", and {obstacle}")
    lvalue, stored = _build_contents(database, variable, [variable], name, BufferKind.UNIFORM)
    point = BindingPoint(*requested_binding or _PUSH_CONSTANT_BINDING).move_by(0, reason, "--push-constant-binding")
    declare_resource(database, variable, point, name, BufferKind.UNIFORM, stored)
    return lvalue


def _find_immediate_obstacle(stored: WgslType | None) -> str | None:
    """Return the reason that push constants of type `stored` cannot be a `var<immediate>`, if there is one."""
    if not stored or any(one.kind is TypeKind.ARRAY or one.scalar is Scalar.F16 for one in iter_nested_types(stored)):
        return "immediate data cannot have their type"
    if stored.size > _MAX_IMMEDIATE_SIZE:
        return f"their {stored.size} bytes exceed the limit of {_MAX_IMMEDIATE_SIZE} for immediate data"
    return None


def _get_block_type(database: QueryDatabase, variable: Symbol) -> WgslType:
    type = translate_type_partially(database, get_type_id(database.get_type(variable).pointee.innermost))
    if type.kind is TypeKind.OPAQUE and type.error:
        raise TranslationError(*type.error)
    return type


def _build_contents(
    database: QueryDatabase, variable: Symbol, views: Sequence[Symbol], name: str, kind: BufferKind
) -> tuple[LValue, WgslType]:
    """Return the lvalue of the view `variable`, and the type that the binding is declared with."""
    type, is_uniform = _get_block_type(database, variable), kind is BufferKind.UNIFORM
    symbol = Global(name, Storage.SHARED if kind is BufferKind.READ_WRITE else Storage.IMMUTABLE)
    if is_uniform and any(nested.kind is TypeKind.ARRAY and not nested.length for nested in iter_nested_types(type)):
        message = "A WGSL uniform buffer cannot hold a runtime-sized array; give it a length, or use a storage buffer"
        raise TranslationError(UNSUPPORTED_RESOURCE, message, database.find_definition(variable))
    stored = find_stored_type(database, variable, type) if len(views) == 1 else None
    if stored and (not is_uniform or is_uniform_compatible(stored)):
        lvalue: LValue = BufferLValue(type, make_identifier(symbol, stored))
    else:
        stored = _get_word_array_type(database, views, kind)
        words = ReferenceLValue(stored if is_uniform else make_array_type(U32, 0), make_identifier(symbol, stored))
        lvalue = RawBufferLValue(type, words)
    if is_uniform:
        check_array_lengths(database, stored, variable)
    return lvalue, stored


def _get_word_array_type(database: QueryDatabase, views: Sequence[Symbol], kind: BufferKind) -> WgslType:
    if kind is BufferKind.UNIFORM:
        size = max(measure_extent(Member("", _get_block_type(database, view), 0), {}) for view in views)
        return make_array_type(_VEC4U, -(-size // _VEC4U.size) or 1)
    has_partial_stores = any(has_partial_word_stores(database, view) for view in views)
    has_atomics = not find_atomic_targets(database).variables.isdisjoint(views)
    is_atomic = kind is BufferKind.READ_WRITE and (has_partial_stores or has_atomics)
    return make_array_type(make_atomic_type(U32) if is_atomic else U32, 0)


def _find_views(database: QueryDatabase, variable: Symbol) -> list[Symbol]:
    """Return the views that must be one variable with `variable`, itself included."""
    first_alias = get_binding_aliases(database, variable)[0]
    views = _find_shared_views(database, first_alias, is_storage_buffer(database, variable))
    return views if variable in views else [variable]


@query
def _find_shared_views(database: QueryDatabase, first_alias: Symbol, is_storage: bool) -> list[Symbol]:
    """Return the buffers of one kind at the binding of `first_alias`, or none unless an entry point uses several."""
    views = [
        alias
        for alias in get_binding_aliases(database, first_alias)
        if is_storage_buffer(database, alias) == is_storage and alias.type.pointee.innermost.is_struct
    ]
    return views if len(views) > 1 and are_used_together(database, views) else []
