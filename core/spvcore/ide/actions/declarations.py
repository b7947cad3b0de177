"""Synthesizes the declaration of a type or constant from its conventional name, such as `%v4float` or `%uint_4`."""

import re

from ...binary.friendly_names import suggest_name
from ...grammar import CORE, Op
from ...model import Instruction, Module
from ...syntax.numbers import LiteralError, NumberType, parse_number

MAX_NAME_LENGTH = 120

# Both the names of spirv-dis and the short names that authors use.
_NUMBER_TYPES = {
    name: type
    for width in (8, 16, 32, 64)
    for type, names in (
        (NumberType(width, signed=True), [suggest_name(Op.TypeInt, [width, 1]), f"i{width}"]),
        (NumberType(width), [suggest_name(Op.TypeInt, [width, 0]), f"u{width}"]),
        (NumberType(width, is_float=True), [suggest_name(Op.TypeFloat, [width]), f"f{width}"] if width > 8 else []),
    )
    for name in names
}

# The ids in each instruction are declared recursively.
_INSTRUCTIONS_BY_NAME_PATTERN = {
    "void": "OpTypeVoid",
    "bool": "OpTypeBool",
    "sampler": "OpTypeSampler",
    "true": "OpConstantTrue %bool",
    "false": "OpConstantFalse %bool",
    r"v([234])([a-z]+\d*)": r"OpTypeVector %\2 \1",
    r"mat([234])(v[234][a-z]+\d*)": r"OpTypeMatrix %\2 \1",
    r"_runtimearr_(\w+)": r"OpTypeRuntimeArray %\1",
    r"_arr_(\w+)_([a-z]+\d*_\d+)": r"OpTypeArray %\1 %\2",
    rf"_?ptr_({'|'.join(CORE.get_kind('StorageClass').by_name)})_(\w+)": r"OpTypePointer \1 %\2",
}
_UNIQUE_OPS = (
    Op.TypeVoid,
    Op.TypeBool,
    Op.TypeSampler,
    Op.TypeInt,
    Op.TypeFloat,
    Op.TypeVector,
    Op.TypeMatrix,
    Op.TypeFunction,
)
"""Declaring one of these types twice is an error, so an existing declaration is reused under its own name."""


class DeclarationBuilder:
    def __init__(self, module: Module) -> None:
        self._module = module
        self.statements: list[str] = []
        """The declarations to add, in dependency order."""
        self._ids_by_instruction = {
            str(inst).partition(" = ")[2]: str(inst.result) for inst in module.find_by_opcode(*_UNIQUE_OPS)
        }

    def declare_id(self, name: str) -> str | None:
        """Return the id of the type or constant that `name` describes, or None if `name` follows no convention."""
        symbol = self._module.symbols.get(name)
        if symbol and symbol.definition:
            return name
        template = _parse_conventional_name(name[1:]) if len(name) <= MAX_NAME_LENGTH else None
        return self._declare_instruction(name, template) if template else None

    def declare_function_type(self, name: str, header: Instruction) -> str | None:
        """Return the id of the type that the OpFunction `header` and its parameters imply."""
        body = self._module.get_body(header.function) if header.function else []
        signature = [header, *(inst for inst in body if inst.op == Op.FunctionParameter)]
        types = [
            inst.get_symbol(inst.template.result_type) if inst.template.result_type else None for inst in signature
        ]
        if any(type is None or type.name == name for type in types):
            return None
        return self._declare_instruction(name, " ".join([Op.TypeFunction, *map(str, types)]))

    def _declare_instruction(self, name: str, template: str) -> str | None:
        tokens = [self.declare_id(token) if token.startswith("%") else token for token in template.split()]
        if None in tokens:
            return None
        instruction = " ".join(filter(None, tokens))
        if instruction not in self._ids_by_instruction:
            self._ids_by_instruction[instruction] = name
            self.statements.append(f"{name} = {instruction}")
        return self._ids_by_instruction[instruction]


def _parse_conventional_name(name: str) -> str | None:
    """Return the instruction, without a result id, that `name` describes."""
    if type := _NUMBER_TYPES.get(name):
        return f"OpTypeFloat {type.width}" if type.is_float else f"OpTypeInt {type.width} {type.signed:d}"
    type_name, _, digits = name.partition("_")
    if type := _NUMBER_TYPES.get(type_name):
        literal = re.sub("(?<!e)_", ".", digits).replace("_", "+").replace("n", "-")
        try:
            parse_number(literal, type)
        except LiteralError:
            return None
        return f"OpConstant %{type_name} {literal}"
    for pattern, template in _INSTRUCTIONS_BY_NAME_PATTERN.items():
        if match := re.fullmatch(pattern, name):
            return match.expand(template)
    return None
