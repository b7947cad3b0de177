"""The one-line notation for types that diagnostics and editor features share."""

from collections.abc import Callable

from ..grammar import Op
from ..support.messages import MAX_ITEM_COUNT, join_items
from .nodes import Type

_MAX_DEPTH = 4


def _format_image_type(type: Type, element: str) -> str:
    _, dim, *values = type.operands
    flags = [name for name, value in zip(("depth", "arrayed", "multisampled"), values, strict=False) if value == 1]
    return f"image<{' '.join([str(dim), *flags])}, {element}>"


# Each takes a type and the abbreviation of its element type.
_TYPE_FORMATTERS: dict[str, Callable[[Type, str], str]] = {
    Op.TypeVoid: lambda type, _: "void",
    Op.TypeBool: lambda type, _: "bool",
    Op.TypeInt: lambda type, _: f"{'i' if type.signed else 'u'}{type.width}",
    Op.TypeFloat: lambda type, _: type.encoding or f"f{type.width}",
    Op.TypeVector: lambda type, element: f"vec{type.count}<{element}>",
    Op.TypeMatrix: lambda type, _: f"mat{type.count}x{type.element.count}<{abbreviate_type(type.scalar)}>",
    Op.TypeArray: lambda type, element: f"array<{element}, {type.count or '?'}>",
    Op.TypeRuntimeArray: lambda type, element: f"array<{element}>",
    Op.TypePointer: lambda type, element: f"ptr<{type.storage_class}, {element}>",
    Op.TypeImage: _format_image_type,
    Op.TypeSampledImage: lambda type, element: f"sampled {element}",
    Op.TypeSampler: lambda type, _: "sampler",
}


def abbreviate_type(type: Type, depth: int = _MAX_DEPTH) -> str:
    """Return text such as `ptr<Function, vec4<f32>>`. Structs, rare types and types below `depth` appear as ids."""
    if type.op == Op.TypeFunction and depth:
        parameters = join_items(abbreviate_type(member, depth - 1) for member in type.members[: MAX_ITEM_COUNT + 1])
        return f"fn({parameters}) -> {abbreviate_type(type.element, depth - 1)}"
    if type.op in _TYPE_FORMATTERS and depth and not type.is_forward:
        return _TYPE_FORMATTERS[type.op](type, abbreviate_type(type.element, depth - 1))
    return type.name if type else ""
