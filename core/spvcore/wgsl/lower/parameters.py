"""Translates the parameters of a function specialization."""

from collections.abc import Sequence

from ...grammar import Op
from ...model import Symbol
from ..analysis.parameters import is_written
from ..analysis.usage import get_parameters, iter_transitive_users
from ..ast.constructors import make_dereference, make_i32
from ..ast.declarations import FunctionParameter
from ..ast.expressions import Expression, Identifier, Storage, collect_locals
from ..ast.types import I32, VOID, WgslType, make_pointer_type
from ..errors import RECOVERABLE_ERRORS
from ..globals.specializations import (
    POINTER_ADDRESS_SPACES,
    BoundArgument,
    BoundPointer,
    FunctionSpecialization,
    ParameterInfo,
    get_signature,
)
from ..globals.textures import TextureInfo
from ..globals.types import check_array_lengths
from ..memory.emitter import AccessPath, Emitter
from ..memory.handles import create_handle, iter_handles
from ..memory.lvalues import LValue, ReferenceLValue, UnsupportedLValue
from ..memory.resource_arrays import split_resource_array
from ..query import QueryDatabase, query
from .loads import check_typed_pointer


def bind_parameters(
    emitter: Emitter, specialization: FunctionSpecialization, function_id: Symbol
) -> dict[Symbol, list[FunctionParameter]]:
    """Bind each parameter in `emitter`, and return the WGSL parameters of each that is translated."""
    translated = {}
    bound_arguments = dict(specialization.bound_arguments)
    for position, symbol in enumerate(get_parameters(emitter.database, function_id)):
        emitter.begin_instruction(emitter.database.find_definition(symbol) or specialization.function.header)
        try:
            signature = get_signature(emitter.database, function_id)
            identifiers = _bind_parameter(emitter, signature, position, bound_arguments.get(position))
        except RECOVERABLE_ERRORS as failure:
            emitter.root_lvalues[symbol] = UnsupportedLValue(VOID, emitter.report_untranslated(failure, symbol))
        else:
            translated[symbol] = [FunctionParameter(local) for local in collect_locals(*identifiers)]
    return translated


def _bind_parameter(
    emitter: Emitter, signature: Sequence[ParameterInfo], position: int, argument: BoundArgument | None
) -> Sequence[Expression]:
    parameter = signature[position]
    symbol = parameter.symbol
    check_typed_pointer(symbol)
    if parameter.is_handle:
        lvalue = _create_handle_parameter(emitter, parameter, argument if isinstance(argument, TextureInfo) else None)
        emitter.root_lvalues[symbol] = lvalue
        return [identifier for handle in iter_handles(lvalue) for identifier in handle.identifiers]
    if parameter.is_pointer:
        return _bind_pointer(emitter, signature, position, argument if isinstance(argument, BoundPointer) else None)
    if parameter.is_dereferenced:
        return [_bind_pointee(emitter, symbol)]
    type = emitter.translate_type(symbol.type)
    check_array_lengths(emitter.database, type)
    identifier = emitter.create_parameter(symbol, type)
    emitter.bind_id(symbol, identifier)
    return [identifier]


def _bind_pointee(emitter: Emitter, symbol: Symbol) -> Identifier:
    """WGSL's parameters are immutable and have no address, so the function may need its own copy in a variable."""
    type = emitter.translate_type(symbol.type.pointee)
    check_array_lengths(emitter.database, type)
    if _needs_variable(emitter.database, symbol):
        parameter = emitter.create_parameter(f"{emitter.names.get_name(symbol).rstrip('_')}_in", type)
        reference = emitter.create_variable(symbol, type, parameter, is_loop_carried=True)
    else:
        parameter = reference = emitter.create_parameter(symbol, type)
    emitter.root_lvalues[symbol] = ReferenceLValue(type, reference)
    return parameter


@query
def _needs_variable(database: QueryDatabase, parameter: Symbol) -> bool:
    return is_written(database, parameter) or any(
        argument is pointer and passed.is_pointer
        for user, pointer in iter_transitive_users(database, parameter)
        if user.op == Op.FunctionCall
        for passed, argument in zip(get_signature(database, user.operands[0]), user.operands[1:], strict=False)
    )


def _bind_pointer(
    emitter: Emitter, signature: Sequence[ParameterInfo], position: int, bound: BoundPointer | None
) -> Sequence[Expression]:
    """Return the pointer, if one is passed, and then the indexes of `bound`."""
    symbol = signature[position].symbol
    identifiers: list[Expression] = []
    if bound is None or bound.root == position:
        pointee = (bound and bound.root_type) or emitter.translate_type(symbol.type.pointee)
        pointer_type = make_pointer_type(POINTER_ADDRESS_SPACES[symbol.type.storage_class], pointee)
        pointer = emitter.create_parameter(symbol, pointer_type, Storage.PRIVATE)
        emitter.root_lvalues[symbol] = ReferenceLValue(pointee, make_dereference(pointer))
        identifiers.append(pointer)
    if bound:
        prefix = f"{emitter.names.get_name(symbol)}_index"
        indexes = [emitter.create_parameter(prefix, I32) if one is None else make_i32(one) for one in bound.indexes]
        root = signature[bound.root].symbol if isinstance(bound.root, int) else bound.root
        emitter.pointer_aliases[symbol] = AccessPath(root, indexes)
        identifiers += indexes
    return identifiers


def _create_handle_parameter(emitter: Emitter, parameter: ParameterInfo, texture: TextureInfo | None) -> LValue:
    symbol = parameter.symbol

    def create_element(index: int | None) -> LValue:
        def create_identifier(suffix: str, type: WgslType) -> Identifier:
            suffixes = [part for part in ("" if index is None else f"at{index}", suffix) if part]
            origin = "_".join([emitter.names.get_name(symbol), *suffixes]) if suffixes else symbol
            return emitter.create_parameter(origin, type)

        return create_handle(texture or parameter.texture, parameter.sampler_usage, create_identifier)

    return split_resource_array(emitter.database, symbol.type.pointee or symbol.type, create_element)
