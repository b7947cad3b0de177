"""Derives the names that spirv-dis gives to ids, from OpName, BuiltIn decorations, types and constants."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..grammar import CORE, Op
from ..syntax.numbers import NumberType
from .decoder import BinaryDecoder, DecodedInstruction
from .literals import format_typed_number

_MAX_SUGGESTED_NAME_LENGTH = 120
_MAX_NAME_LENGTH = 4096
"""The name of a type contains those of its operands, so without a limit it can grow exponentially."""
_INVALID_NAME_BYTE = re.compile(rb"\W")

_INTEGER_NAMES = {8: "char", 16: "short", 32: "int", 64: "long"}
_FLOAT_NAMES = {16: "half", 32: "float", 64: "double"}
_ENCODED_FLOAT_NAMES = {
    "BFloat16KHR": "bfloat16",
    "Float8E4M3EXT": "fp8e4m3",
    "Float8E5M2EXT": "fp8e5m2",
    "Float6E2M3EXT": "fp6e2m3",
    "Float6E3M2EXT": "fp6e3m2",
    "Float4E2M1EXT": "fp4e2m1",
    "Float8UnsignedE8M0EXT": "fp8e8m0",
    "MXInt8EXT": "mxint8",
}

_GLSL_BUILT_INS = """
    Position PointSize ClipDistance CullDistance VertexId InstanceId PrimitiveId InvocationId Layer ViewportIndex
    TessLevelOuter TessLevelInner TessCoord PatchVertices FragCoord PointCoord FrontFacing SampleId SamplePosition
    SampleMask FragDepth HelperInvocation NumWorkgroups WorkgroupSize WorkgroupId LocalInvocationId GlobalInvocationId
    LocalInvocationIndex VertexIndex InstanceIndex BaseInstance
"""
_OPENCL_BUILT_INS = """
    WorkDim GlobalSize EnqueuedWorkgroupSize GlobalOffset GlobalLinearId SubgroupSize SubgroupMaxSize NumSubgroups
    NumEnqueuedSubgroups SubgroupId SubgroupLocalInvocationId
"""
_BUILT_IN_NAMES = {
    **{name: f"gl_{name}".replace("Id", "ID").replace("Workgroup", "WorkGroup") for name in _GLSL_BUILT_INS.split()},
    **{name: name for name in _OPENCL_BUILT_INS.split()},
    **{f"Subgroup{relation}Mask": f"Subgroup{relation}MaskKHR" for relation in ("Eq", "Ge", "Gt", "Le", "Lt")},
}


def _format_integer_type(width: int, signed: int) -> str:
    if width in _INTEGER_NAMES:
        return ("" if signed else "u") + _INTEGER_NAMES[width]
    return f"{'i' if signed else 'u'}{width}"


def _format_float_type(width: int, encoding: str = "") -> str:
    return _ENCODED_FLOAT_NAMES.get(encoding) or _FLOAT_NAMES.get(width, f"fp{width}")


def _format_constant(type: str, value: float | str) -> str:
    return f"{type}_" + (f"{value:.9g}" if isinstance(value, float) else str(value)).replace("-", "n")


# Each takes the result type's name if there is one, then the operands, with ids as their names.
_NAME_FORMATTERS: dict[str, Callable[..., str]] = {
    Op.TypeVoid: lambda: "void",
    Op.TypeBool: lambda: "bool",
    Op.TypeInt: _format_integer_type,
    Op.TypeFloat: _format_float_type,
    Op.TypeVector: lambda component, count: f"v{count}{component}",
    Op.TypeMatrix: lambda column, count: f"mat{count}{column}",
    Op.TypeArray: lambda element, length: f"_arr_{element}_{length}",
    Op.TypeRuntimeArray: lambda element: f"_runtimearr_{element}",
    Op.TypeNodePayloadArrayAMDX: lambda element: f"_payloadarr_{element}",
    Op.TypePointer: lambda storage, pointee: f"_ptr_{storage}_{pointee}",
    Op.TypeUntypedPointerKHR: lambda storage: f"_ptr_{storage}",
    Op.TypeOpaque: lambda name: f"Opaque_{name}",
    Op.TypePipe: lambda access: f"Pipe{access}",
    Op.TypeEvent: lambda: "Event",
    Op.TypeDeviceEvent: lambda: "DeviceEvent",
    Op.TypeReserveId: lambda: "ReserveId",
    Op.TypeQueue: lambda: "Queue",
    Op.TypePipeStorage: lambda: "PipeStorage",
    Op.TypeNamedBarrier: lambda: "NamedBarrier",
    Op.ConstantTrue: lambda _: "true",
    Op.ConstantFalse: lambda _: "false",
    Op.Constant: _format_constant,
}
_SUGGESTION_FORMATTERS = _NAME_FORMATTERS | {Op.TypeSampler: lambda: "sampler"}


def suggest_name(op: str, operands: Sequence[Any]) -> str | None:
    """Return the conventional name of a type or constant, such as `v4float` or `uint_4`."""
    return sanitize_name(_SUGGESTION_FORMATTERS[op](*operands)) if op in _SUGGESTION_FORMATTERS else None


def sanitize_name(text: str) -> str:
    """Convert `text` to a valid id name. It never starts with a digit, so it cannot collide with a numeric id."""
    name = re.sub(r"\W", "_", text[:_MAX_SUGGESTED_NAME_LENGTH], flags=re.A)
    return f"_{name}" if not name or name[0].isdigit() else name


class IdNames(dict[int, str]):
    """Unique names, without the `%`, by id number. An id that is read before it has a name gets its number."""

    def __init__(self) -> None:
        self._suffix_counts: dict[str, int] = {}

    def __missing__(self, id: int) -> str:
        name = stem = str(id)
        if stem in self._suffix_counts:
            name = self._add_suffix(stem)
        self._suffix_counts[name] = 0
        self[id] = name
        return name

    def assign_name(self, id: int, text: str) -> None:
        """Name `id` after `text`, unless it has a name."""
        if id not in self:
            data = text[:_MAX_NAME_LENGTH].encode("utf-8", "surrogateescape")
            name = self[id] = self._add_suffix(_INVALID_NAME_BYTE.sub(b"_", data).decode() or "_")
            self._suffix_counts[name] = 0

    def _add_suffix(self, stem: str) -> str:
        name = stem
        while name in self._suffix_counts:
            name = f"{stem}_{self._suffix_counts[stem]}"
            self._suffix_counts[stem] += 1
        return name


def assign_friendly_names(instructions: Iterable[DecodedInstruction], decoder: BinaryDecoder) -> IdNames:
    names = IdNames()
    for instruction in instructions:
        template, words = instruction
        if template.is_malformed:
            continue
        if template.op == Op.Name:
            names.assign_name(words[1], template.operands[1].value)
        elif template.op == Op.Decorate and template.operands[1].value == "BuiltIn":
            if name := _BUILT_IN_NAMES.get(template.operands[2].value):
                names.assign_name(words[1], name)
        elif template.op == Op.TypeStruct:
            names.assign_name(words[1], f"_struct_{words[1]}")
        elif template.result:
            id = words[template.result.token_index]
            if template.op in _NAME_FORMATTERS:
                names.assign_name(id, _derive_name(instruction, names, decoder))
            else:
                # Reading the name reserves the number, which a later OpName can then neither replace nor reuse.
                _ = names[id]
    return names


def _derive_name(instruction: DecodedInstruction, names: IdNames, decoder: BinaryDecoder) -> str:
    template, words = instruction
    values = []
    for operand in filter(None, [template.result_type, *template.operands]):
        word = words[operand.token_index]
        values.append(names.get(word, word) if operand.spec.kind.is_id else operand.value)
    if template.op == Op.Constant and isinstance(type := decoder.get_context(words[1]), NumberType):
        values[1] = format_typed_number(template.operands[0].encoded, type)
    # Another grammar may append operands.
    return _NAME_FORMATTERS[template.op](*values[: len(CORE.by_name[template.op].operands) - 1])
