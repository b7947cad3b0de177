"""Function signatures, and the copies of a function that are translated for the ways that it is called.

WGSL forbids two pointer arguments into one variable, and a pointer to a vector component. A pointer into a buffer
would lose its layout, and a texture's WGSL type depends on its variable. So a pointer argument that cannot be passed
becomes part of a specialization of the callee, and only its indexes are passed.
"""

from typing import NamedTuple

from ...grammar import Op
from ...grammar.names import StorageClass
from ...model import Function, Symbol
from ..analysis.parameters import is_always_copy, is_constant_during_calls
from ..analysis.usage import get_parameters, is_handle_type
from ..ast.types import WgslType
from ..printer import mangle_type
from ..query import QueryDatabase, query
from .definitions import translate_type_partially
from .names import derive_name, get_global_name
from .textures import SamplerUsage, TextureInfo, infer_sampler_usage, infer_texture

MAX_SPECIALIZATION_COUNT = 1024
"""For one function. A chain of calls can double the count at each level."""
_MAX_COPIED_SIZE = 256
"""In bytes. A larger value is passed by value only if the caller copies it anyway."""

POINTER_ADDRESS_SPACES: dict[str | None, str] = {
    StorageClass.Function: "function",
    StorageClass.Workgroup: "workgroup",
    StorageClass.StorageBuffer: "storage",
    **dict.fromkeys((StorageClass.Private, StorageClass.Uniform, StorageClass.Input, StorageClass.Output), "private"),
}
"""For the storage classes that a pointer parameter can have."""


class BoundPointer(NamedTuple):
    """What a pointer parameter of a specialization points to."""

    root: Symbol | int
    """A module-level variable, or the position of the parameter that points to the whole of a Function variable."""
    root_type: WgslType | None
    """The type of that Function variable."""
    indexes: tuple[int | None, ...]
    """None for an index that is passed as an argument."""


type BoundArgument = BoundPointer | TextureInfo


class FunctionSpecialization(NamedTuple):
    function: Function
    bound_arguments: tuple[tuple[int, BoundArgument], ...] = ()
    """By position, the parameters that differ from what their own types and uses say."""


class ParameterInfo(NamedTuple):
    symbol: Symbol
    is_pointer: bool
    is_handle: bool
    texture: TextureInfo | None = None
    sampler_usage: SamplerUsage = SamplerUsage()
    is_dereferenced: bool = False
    """A pointer in SPIR-V, whose pointee is passed by value. Then `is_pointer` is false."""


@query
def get_signature(database: QueryDatabase, function_id: Symbol) -> tuple[ParameterInfo, ...]:
    parameters = enumerate(get_parameters(database, function_id))
    return tuple(_describe_parameter(database, function_id, position, symbol) for position, symbol in parameters)


def _describe_parameter(database: QueryDatabase, function_id: Symbol, position: int, symbol: Symbol) -> ParameterInfo:
    type = database.get_type(symbol)
    if is_handle_type(type):
        return ParameterInfo(
            symbol, False, True, infer_texture(database, symbol), infer_sampler_usage(database, symbol)
        )
    if type.storage_class == StorageClass.Function and type.pointee.symbol:
        is_small = translate_type_partially(database, type.pointee.symbol).size <= _MAX_COPIED_SIZE
        is_constant = is_small and is_constant_during_calls(database, function_id, position)
        if is_constant or is_always_copy(database, function_id, position):
            return ParameterInfo(symbol, False, False, is_dereferenced=True)
    return ParameterInfo(symbol, type.storage_class in POINTER_ADDRESS_SPACES, False)


def get_specialization_name(database: QueryDatabase, specialization: FunctionSpecialization) -> str:
    header = specialization.function.header
    name = get_global_name(database, header.result) if header.result and header.op == Op.Function else "unnamed"
    if not specialization.bound_arguments:
        return name
    words = ["for"]
    for position, argument in specialization.bound_arguments:
        if isinstance(argument, TextureInfo):
            words.append(f"{'depth' if argument.is_depth else argument.access}{position}")
            words += filter(None, [argument.buffer.name if argument.buffer else argument.texel_format])
            continue
        root = argument.root
        words.append(f"arg{position}is{root}" if isinstance(root, int) else get_global_name(database, root))
        if root == position and argument.root_type:
            words.append(mangle_type(argument.root_type, separator=""))
        words += ["i" if index is None else f"at{index}" for index in argument.indexes]
    suffix = "_".join(words)
    # A derived name must not end in a bare number.
    return derive_name(database, name, f"{suffix}_" if suffix.rpartition("_")[2].isdigit() else suffix)
