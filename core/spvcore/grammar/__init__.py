"""Opcodes, operands, enumerants and extended instruction sets, from generated tables.

Everywhere in the engine an opcode or enumerant is its canonical name, such as "OpIAdd" or "Uniform".
`grammar.names` has a constant for each.
"""

from .names import Op
from .selection import (
    activate_grammar,
    describe_grammar,
    expand_capabilities,
    get_core_set,
    get_extended_set,
    grammar_listeners,
    load_grammar,
)
from .specs import (
    CORE,
    EXTENDED_SET_NAMES,
    Enumerant,
    GrammarError,
    InstructionSet,
    InstructionSpec,
    OperandKind,
    OperandSpec,
    Requirement,
    Version,
    get_generator_name,
)

__all__ = [
    "CORE",
    "EXTENDED_SET_NAMES",
    "Enumerant",
    "GrammarError",
    "InstructionSet",
    "InstructionSpec",
    "Op",
    "OperandKind",
    "OperandSpec",
    "Requirement",
    "Version",
    "activate_grammar",
    "describe_grammar",
    "expand_capabilities",
    "get_core_set",
    "get_extended_set",
    "get_generator_name",
    "grammar_listeners",
    "load_grammar",
]
