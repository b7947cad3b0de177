"""The result of parsing an instruction.

A *template* is a parsed instruction with a placeholder for each id. Instructions that differ only in their ids share
one template.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ..grammar import InstructionSet, InstructionSpec, Op, OperandSpec
from ..support.diagnostics import Code, FixHint
from .numbers import NumberType
from .strings import encode_string

ID_PLACEHOLDER = "%0"
"""Replaces each id in a template's tokens."""

UNKNOWN_OP = "OpUnknown"
"""The opcode of a statement whose opcode is missing or unknown."""

_NO_WORDS: frozenset[int] = frozenset()

OperandContext = NumberType | InstructionSet | None
"""The declaration that a statement's operands depend on: the type of its literals, or its extended instruction set."""


@dataclass(eq=False)
class ParsedOperand:
    """One operand. A mask's or enumerant's parameters follow it as operands of their own."""

    spec: OperandSpec
    token_index: int
    """Its index in the statement's tokens or, if decoded from a binary, in the instruction's words."""
    value: Any = None
    """A number, a string, an enumerant's or instruction's name, or a frozenset of a mask's names. None for an id."""
    id_index: int | None = None
    """For an id, its index in the statement's ids."""
    parent_enumerant: str | None = None
    """The enumerant or mask bit that it is a parameter of."""
    encoded: tuple[int, ...] = ()
    """The words of an operand that is not an id."""

    @property
    def is_payload(self) -> bool:
        """Whether it is a string or a float. These have many distinct values, which rarely affect validity."""
        return self.spec.kind.name == "LiteralString" or type(self.value) is float


class SyntaxDiagnostic(NamedTuple):
    code: Code
    message: str
    token_index: int
    last_token_index: int | None = None
    fix_hint: FixHint | None = None


class InstructionTemplate:
    """A parsed instruction without its ids. It is shared, so it must not be modified after parsing."""

    __slots__ = (
        "context_id_index",
        "diagnostics",
        "encoding",
        "extended",
        "is_malformed",
        "is_unencodable",
        "op",
        "opcode_token_index",
        "operands",
        "raw_ids",
        "resolved_words",
        "result",
        "result_type",
        "spec",
        "tokens",
        "validation_cache_key",
        "variants",
    )

    def __init__(self, tokens: tuple[str, ...]) -> None:
        self.tokens = tokens
        self.validation_cache_key: object = self
        """Equal for error-free templates that differ only in their `is_payload` literals."""
        self.op = UNKNOWN_OP
        self.spec: InstructionSpec | None = None
        self.opcode_token_index = 0
        self.extended: InstructionSpec | None = None
        """The instruction that an OpExtInst or OpSpecConstantOp names."""
        self.result: ParsedOperand | None = None
        self.result_type: ParsedOperand | None = None
        self.operands: list[ParsedOperand] = []
        """The operands after the result type and result."""
        self.encoding: list[int] = []
        """The binary words, where `~n` stands for the statement's nth id."""
        self.diagnostics: list[SyntaxDiagnostic] = []
        self.is_malformed = False
        """Whether `operands` is unreliable. `result` is still set, and so is `op` if it could be inferred."""
        self.is_unencodable = False
        """Whether an error prevents assembly. A malformed instruction in raw words can still be assembled."""
        self.context_id_index: int | None = None
        """The index of the id that supplies its `OperandContext`, if it needs one."""
        self.raw_ids: tuple[tuple[int, int], ...] = ()
        """The token index and id number of each id operand that is written as a raw word, such as `!12`."""
        self.resolved_words: frozenset[int] = _NO_WORDS
        """The token indexes of the raw words that count among the statement's ids. `encoding` keeps their numbers."""
        self.variants: dict[OperandContext, InstructionTemplate] = {}

    @property
    def has_added_operand(self) -> bool:
        """Whether it names an enumerant or extended instruction that only `--grammar` defines."""
        return bool(self.extended and self.extended.is_added) or any(
            operand.spec.kind.by_name[name].is_added
            for operand in self.operands
            if operand.spec.kind.category in ("ValueEnum", "BitEnum")
            for name in (operand.value if operand.spec.kind.is_mask else [operand.value])
        )

    @property
    def has_replaceable_string(self) -> bool:
        """Whether it has exactly one string, and any other string would parse in the same way."""
        string_count = sum(operand.spec.kind.name == "LiteralString" for operand in self.operands)
        return (
            string_count == 1
            and not self.diagnostics
            and self.op != Op.ExtInstImport
            and self.validation_cache_key is not self
        )

    def replace_string(self, token: str) -> InstructionTemplate:
        """Return a copy of a template that `has_replaceable_string`, with `token`, a string without escapes."""
        index, old = next(item for item in enumerate(self.operands) if item[1].spec.kind.name == "LiteralString")
        value = token[1:-1]
        new = ParsedOperand(old.spec, old.token_index, value, None, old.parent_enumerant, encode_string(value))
        stop = len(self.encoding) - sum([len(operand.encoded) or 1 for operand in self.operands[index + 1 :]])
        copy = InstructionTemplate((*self.tokens[: old.token_index], token, *self.tokens[old.token_index + 1 :]))
        copy.op, copy.spec, copy.opcode_token_index = self.op, self.spec, self.opcode_token_index
        copy.result, copy.result_type, copy.validation_cache_key = (
            self.result,
            self.result_type,
            self.validation_cache_key,
        )
        copy.operands = [*self.operands[:index], new, *self.operands[index + 1 :]]
        copy.encoding = [*self.encoding[: stop - len(old.encoded)], *new.encoded, *self.encoding[stop:]]
        copy.encoding[0] += len(new.encoded) - len(old.encoded) << 16
        return copy

    def add_error(self, error: SyntaxDiagnostic, *, is_malformed: bool = True, is_unencodable: bool = True) -> None:
        self.diagnostics.append(error)
        self.is_malformed |= is_malformed
        self.is_unencodable |= is_unencodable

    def add_warning(self, warning: SyntaxDiagnostic) -> None:
        self.diagnostics.append(warning)

    def add_operand(self, operand: ParsedOperand) -> None:
        match operand.spec.kind.name:
            case "IdResult":
                self.result = operand
            case "IdResultType":
                self.result_type = operand
            case _:
                self.operands.append(operand)

    def __repr__(self) -> str:
        return " ".join(self.tokens)
