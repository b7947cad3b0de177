"""Decodes operands from words: those of a binary, and those written in text with `!` or OpUnknown."""

from collections.abc import Callable, Sequence

from ..grammar import InstructionSet, InstructionSpec, OperandKind, OperandSpec, get_core_set
from ..support.diagnostics import Code
from .codes import OPERAND_CONTEXT, describe_word_count_mismatch
from .expected_operands import SPEC_CONSTANT_OPERATIONS, ExpectedOperands, get_number_type
from .numbers import decode_number
from .strings import decode_string
from .templates import InstructionTemplate, OperandContext, ParsedOperand, SyntaxDiagnostic

RAW_WORDS = Code(
    "raw-words",
    "Words written with `!` or OpUnknown, or read from a binary, do not match the grammar of any instruction, "
    "so a consumer cannot decode them.",
)

_SPEC_CONSTANT_OPS_BY_OPCODE = {spec.opcode: spec for spec in SPEC_CONSTANT_OPERATIONS.values()}


class _DecodeError(Exception):
    code = RAW_WORDS


class _MissingContextError(_DecodeError):
    code = OPERAND_CONTEXT


def decode_instruction(
    template: InstructionTemplate,
    words: Sequence[int],
    token_indexes: Sequence[int],
    get_context: Callable[[int], OperandContext],
) -> None:
    """Decode `words` into the opcode and operands of `template`, or add a diagnostic to it.

    A negative word `~n` is the statement's nth id; any other id word becomes the operand's value. `token_indexes` has
    the `ParsedOperand.token_index` of each word. `get_context` maps an id word to the context that it supplies.
    """
    decoder = _OperandDecoder(template, words, token_indexes, get_context)
    try:
        decoder.decode_operands()
    except _DecodeError as error:
        index = token_indexes[min(decoder.index, len(words) - 1)]
        template.add_error(SyntaxDiagnostic(error.code, str(error), index), is_unencodable=False)


class _OperandDecoder:
    def __init__(
        self,
        template: InstructionTemplate,
        words: Sequence[int],
        token_indexes: Sequence[int],
        get_context: Callable[[int], OperandContext],
    ) -> None:
        self.template = template
        self.words = words
        self.token_indexes = token_indexes
        self.get_context = get_context
        self.index = 0

    def decode_operands(self) -> None:
        template, words = self.template, self.words
        count, opcode = divmod(words[0], 1 << 16)
        if opcode not in get_core_set().by_opcode:
            raise _DecodeError(f"No instruction has the opcode {opcode}")
        template.spec = get_core_set().by_opcode[opcode]
        template.op = template.spec.name
        if count != len(words):
            raise _DecodeError(describe_word_count_mismatch(template.op, count, len(words)))
        self.expected_operands = ExpectedOperands(template.spec)
        self.index = 1
        while self.expected_operands:
            spec, parent_enumerant = self.expected_operands.pop_operand()
            if self.index == len(words):
                if spec.quantifier:
                    break
                raise _DecodeError(f"{parent_enumerant or template.op} is missing its {spec.title} operand")
            parsed_operand = self._decode_operand(spec, parent_enumerant)
            template.add_operand(parsed_operand)
            self.index += len(parsed_operand.encoded) or 1
        if self.index < len(words):
            raise _DecodeError(f"{template.op} has {len(words)} words, but its operands end after word {self.index}")

    def _decode_operand(self, spec: OperandSpec, parent_enumerant: str | None) -> ParsedOperand:
        word = self.words[self.index]
        token_index = self.token_indexes[self.index]
        if spec.kind.is_id:
            if word < 0:
                return ParsedOperand(spec, token_index, None, ~word, parent_enumerant)
            return ParsedOperand(spec, token_index, word, None, parent_enumerant)
        value, size = self._decode_literal(spec, word)
        encoded = tuple(self.words[self.index : self.index + size])
        if len(encoded) < size:
            raise _DecodeError(f"{spec.title} of {self.template.op} needs {size} words, but has {len(encoded)}")
        if min(encoded) < 0:
            raise _DecodeError(f"{spec.title} of {self.template.op} must be a literal, but is an id")
        return ParsedOperand(spec, token_index, value, None, parent_enumerant, encoded)

    def _decode_literal(self, spec: OperandSpec, word: int) -> tuple[object, int]:
        """Return the value and the word count of the operand that starts with `word`."""
        kind = spec.kind
        if word < 0:
            return None, 1
        if kind.category != "Literal":
            return self._decode_enumerants(kind, word), 1
        if kind.name == "LiteralString":
            if decoded := decode_string([max(0, word) for word in self.words[self.index :]]):
                return decoded
            raise _DecodeError(f"{spec.title} of {self.template.op} is a string with no null terminator")
        if kind.name == "LiteralExtInstInteger":
            return self._decode_extended_opcode(word), 1
        if kind.name == "LiteralSpecConstantOpInteger":
            return self._decode_spec_constant_opcode(word).name, 1
        needs_context = kind.name == "LiteralContextDependentNumber"
        type = get_number_type(spec, self.get_context(self.words[1]) if needs_context else None)
        if type is None:
            raise _MissingContextError(
                f"The literals of this {self.template.op} have no integer or floating-point type"
            )
        size = max(1, (type.width + 31) // 32)
        encoded = self.words[self.index : self.index + size]
        if len(encoded) < size or min(encoded) < 0:
            return None, size
        return decode_number(encoded, type), size

    def _decode_enumerants(self, kind: OperandKind, word: int) -> str | frozenset[str]:
        values = [1 << bit for bit in range(32) if word >> bit & 1] if kind.is_mask else [word]
        for value in values:
            if value not in kind.by_value:
                raise _DecodeError(f"No {kind.name} has the value {hex(value) if kind.is_mask else value}")
        decoded = [kind.by_value[value] for value in values]
        self.expected_operands.expect_parameters(decoded)
        return frozenset(bit.name for bit in decoded) if kind.is_mask else decoded[0].name

    def _decode_extended_opcode(self, number: int) -> str | int:
        extended_set = self.get_context(self.words[3])
        if not isinstance(extended_set, InstructionSet):
            raise _MissingContextError(f"Set of {self.template.op} is not the result of an earlier OpExtInstImport")
        self.template.extended = extended_set.by_opcode.get(number)
        if not self.template.extended and not extended_set.is_non_semantic:
            raise _DecodeError(f"{extended_set.name} has no instruction {number}")
        self.expected_operands.expect_extended_operands(self.template.extended, extended_set)
        return self.template.extended.name if self.template.extended else number

    def _decode_spec_constant_opcode(self, opcode: int) -> InstructionSpec:
        if opcode not in _SPEC_CONSTANT_OPS_BY_OPCODE:
            raise _DecodeError(f"OpSpecConstantOp does not support opcode {opcode}")
        self.template.extended = _SPEC_CONSTANT_OPS_BY_OPCODE[opcode]
        self.expected_operands.expect_spec_constant_operands(self.template.extended)
        return self.template.extended
