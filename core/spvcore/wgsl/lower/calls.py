"""Lowers OpFunctionCall, choosing the specialization of the callee that its arguments need."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from ...grammar import Op
from ...model import Symbol
from ..analysis.discard import may_return_on_kill
from ..analysis.pointers import split_sampled_image
from ..analysis.usage import has_body
from ..ast.constructors import cast_signedness, make_address_of, make_runtime_call
from ..ast.expressions import Constant, Effect, Expression
from ..ast.types import VOID, Scalar, TypeKind
from ..errors import LIMIT, UNSUPPORTED_INSTRUCTION, TranslationError, make_malformed_error
from ..globals.specializations import (
    MAX_SPECIALIZATION_COUNT,
    BoundArgument,
    BoundPointer,
    FunctionSpecialization,
    ParameterInfo,
    get_signature,
    get_specialization_name,
)
from ..memory.dispatch import count_options, dispatch_by_switch
from ..memory.emitter import AccessPath, Emitter
from ..memory.handles import iter_handles
from ..memory.lvalues import LValue, ReferenceLValue, UnsupportedLValue
from ..memory.pointers import apply_indexes, get_root_lvalue, resolve_access_path, resolve_lvalue
from .discard import emit_return_if_killed
from .instructions import register_lowering
from .loads import make_provably_uniform

type _Passing = tuple[list[Expression], BoundArgument | None]
"""The WGSL arguments for one parameter, and what the specialization binds it to."""


@register_lowering(Op.FunctionCall)
def _lower_call(emitter: Emitter, callee: Symbol, *arguments: Symbol) -> Expression | None:
    database, type, result = emitter.database, emitter.result_type, emitter.inst.result
    signature, function = get_signature(database, callee), database.find_function(callee)
    if function is None or len(signature) != len(arguments):
        raise make_malformed_error(f"{callee.name} is not a function that takes these arguments")
    if not has_body(database, function):
        message = f"{callee.name} has no body, and WGSL has no linkage; link the modules with spirv-link first"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message, function.header)
    is_used = type is not VOID and result is not None and database.count_uses(result) > 0

    def build_call(handles: Sequence[LValue]) -> Expression | None:
        passings = list(_pass_arguments(emitter, signature, arguments, iter(handles)))
        bound_arguments = tuple((position, bound) for position, (_, bound) in enumerate(passings) if bound)
        specialization = FunctionSpecialization(function, bound_arguments)
        emitter.callees[specialization] = None
        values = [value for values, _ in passings for value in values]
        call = make_runtime_call(
            get_specialization_name(database, specialization), type, *values, effect=Effect.WRITES_ANY
        )
        if is_used:
            return call
        emitter.emit_call(call)
        return None

    handle_arguments = (argument for one, argument in zip(signature, arguments, strict=True) if one.is_handle)
    sources = [source for argument in handle_arguments for source in split_sampled_image(database, argument)]
    handles = [resolve_lvalue(emitter, source) for source in sources]
    if math.prod(map(count_options, handles)) > MAX_SPECIALIZATION_COUNT:
        message = f"The computed texture and sampler arguments have over {MAX_SPECIALIZATION_COUNT:,} combinations"
        raise TranslationError(LIMIT, f"{message}, each of which needs its own call in WGSL; pass indexes instead")
    value = dispatch_by_switch(emitter, handles, type if is_used else VOID, build_call)
    if may_return_on_kill(database, function):
        value = value and emitter.spill_to_let(value, "result")
        emit_return_if_killed(emitter)
    return make_provably_uniform(emitter, value) if value and emitter.inst in emitter.unproven_uniform_values else value


def _pass_arguments(
    emitter: Emitter, signature: Sequence[ParameterInfo], arguments: Sequence[Symbol], handles: Iterator[LValue]
) -> Iterator[_Passing]:
    """`handles` has the definite lvalue of each source of each handle argument."""
    paths = {
        position: resolve_access_path(emitter, arguments[position])
        for position, parameter in enumerate(signature)
        if parameter.is_pointer
    }
    root_counts = Counter(path.root for path in paths.values())
    first_positions = {path.root: position for position, path in reversed(paths.items())}
    for position, (parameter, argument) in enumerate(zip(signature, arguments, strict=True)):
        if parameter.is_handle:
            yield _pass_handle(parameter, [next(handles) for _ in split_sampled_image(emitter.database, argument)])
        elif path := paths.get(position):
            yield _pass_pointer(emitter, path, position, first_positions[path.root], root_counts[path.root] > 1)
        elif parameter.is_dereferenced:
            yield [emitter.spill_to_let(resolve_lvalue(emitter, argument).load_value(emitter))], None
        else:
            yield [emitter.get_operand(argument)], None


def _pass_handle(parameter: ParameterInfo, sources: Sequence[LValue]) -> _Passing:
    """The first of `sources` gives the textures, and the last the samplers."""
    textures, samplers = list(iter_handles(sources[0])), list(iter_handles(sources[-1]))
    info = textures[0].texture_info
    if info and info.buffer:
        if len(textures) > 1:
            message = "An array of texel buffers cannot be passed in WGSL; pass one element"
            raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
        return [], info
    is_needed = bool(parameter.texture), *parameter.sampler_usage
    values: list[Expression] = []
    for texture, sampler in zip(textures, samplers, strict=True):
        candidates = texture.texture, sampler.sampler, sampler.comparison_sampler
        for value in (value for value, needed in zip(candidates, is_needed, strict=True) if needed):
            if value is None:
                raise TypeError("the argument is not the texture or sampler that the parameter takes")
            values.append(value)
    return values, info if parameter.texture and info != parameter.texture else None


def _pass_pointer(emitter: Emitter, path: AccessPath, position: int, first_position: int, is_aliased: bool) -> _Passing:
    """`first_position` is that of the first argument with the same root, and `is_aliased` says there are several."""
    root, indexes = get_root_lvalue(emitter, path.root), path.indexes
    constant_indexes = tuple(index.value if _is_constant_index(index) else None for index in indexes)
    index_arguments = [cast_signedness(index, Scalar.I32) for index in indexes if not _is_constant_index(index)]
    if emitter.database.get_definition(path.root).function is None:
        return index_arguments, BoundPointer(path.root, None, constant_indexes)
    if isinstance(root, UnsupportedLValue):
        raise TranslationError(*root.reason)
    if not isinstance(root, ReferenceLValue):
        message = "A pointer to one of several variables cannot be passed in WGSL; call the function in each branch"
        raise TranslationError(UNSUPPORTED_INSTRUCTION, message)
    is_component = bool(indexes) and apply_indexes(emitter, root, indexes[:-1]).type.kind is TypeKind.VECTOR
    if is_aliased or is_component:
        pointers = [make_address_of(root.reference)] if position == first_position else []
        return [*pointers, *index_arguments], BoundPointer(first_position, root.type, constant_indexes)
    pointee = apply_indexes(emitter, root, indexes)
    return [make_address_of(pointee.reference)] if isinstance(pointee, ReferenceLValue) else [], None


def _is_constant_index(index: Expression) -> bool:
    return isinstance(index, Constant) and 0 <= index.value < 2**31
