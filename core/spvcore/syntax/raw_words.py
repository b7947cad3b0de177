"""Parses statements with *raw words*: 32-bit words written as numbers, with `!` or OpUnknown.

From the first raw word on, the grammar no longer applies: each token is a number, string or id by its syntax alone.
The words are then decoded like those of a binary, so that the instruction is validated like any other.
"""

from ..grammar import Op, get_extended_set
from . import codes
from .codes import describe_token
from .decoder import decode_instruction
from .lexer import is_string
from .numbers import LiteralError, parse_immediate, parse_raw_number
from .strings import encode_string, parse_string
from .templates import ID_PLACEHOLDER, InstructionTemplate, OperandContext, SyntaxDiagnostic

_MAX_UINT16 = 0xFFFF


class RawWordParser:
    """Parses the tokens of `template`. A method that returns an index returns that of the first unconsumed token."""

    def __init__(self, template: InstructionTemplate, context: OperandContext) -> None:
        self._template = template
        self._tokens = template.tokens
        self._context = context
        self._token_indexes = [template.opcode_token_index] * len(template.encoding)
        self._id_count = 0
        self._has_unresolved_context = False
        self._numbers: dict[int, int] = {}
        """By token index, the value of each literal that encodes as one word."""
        self._resolved: dict[int, int] = {}
        """By index in the encoding, the `~n` that a resolved raw id is decoded as."""

    def parse_instruction(self) -> int:
        """Parse a statement that starts with `!` or OpUnknown."""
        index = self._parse_op_unknown() if self._tokens[0] == "OpUnknown" else self._parse_immediates()
        self._decode_words()
        return index

    def parse_operands(self, start: int, id_count: int, position: int) -> int:
        """Parse from token `start`, the first raw word, which is operand `position` and follows `id_count` ids."""
        template = self._template
        self._id_count = id_count
        for operand in filter(None, [template.result_type, *template.operands]):
            self._record_token_index(operand.token_index, len(operand.encoded) or 1)
        for index in range(start, len(self._tokens)):
            self._parse_token(index)
            if index == start and position == 0 and template.result:
                template.encoding.append(~0)
                self._token_indexes.append(0)
        template.encoding[0] |= len(template.encoding) << 16
        self._decode_words()
        return len(self._tokens)

    def parse_trailing_words(self, start: int) -> None:
        """Parse raw words from token `start`, after a complete instruction whose end is known only from its context."""
        self._id_count = self._tokens[:start].count(ID_PLACEHOLDER)
        for index in range(start, len(self._tokens)):
            self._parse_token(index)
        message = f"These raw words follow a complete {self._template.op}, and are assembled but not validated"
        self._template.add_warning(SyntaxDiagnostic(codes.UNCHECKED_WORDS, message, start, len(self._tokens) - 1))

    def _record_token_index(self, token_index: int, word_count: int) -> None:
        """Attribute the next `word_count` unassigned words to the token at `token_index`."""
        total = len(self._token_indexes)
        start = next(filter(self._is_unassigned, range(1, total)), total)
        self._token_indexes[start : start + word_count] = [token_index] * word_count

    def _is_unassigned(self, index: int) -> bool:
        result_index = 2 if self._template.result_type else 1
        is_result = self._template.result and index == result_index
        return self._token_indexes[index] == self._template.opcode_token_index and not is_result

    def _parse_immediates(self) -> int:
        encoding = self._template.encoding
        for index, token in enumerate(self._tokens):
            if encoding and token.startswith("!") and len(encoding) == encoding[0] >> 16:
                return index
            self._parse_token(index)
        return len(self._tokens)

    def _parse_op_unknown(self) -> int:
        template, tokens = self._template, self._tokens
        try:
            opcode, count = (parse_immediate(token) for token in tokens[2:5:2])
        except ValueError:
            opcode = count = 0
        if tokens[1:6:2] != ("(", ",", ")") or opcode > _MAX_UINT16 or not 0 < count <= _MAX_UINT16:
            message = "Expected OpUnknown(opcode, word count), with both below 65,536 and a word count of at least 1"
            template.add_error(SyntaxDiagnostic(codes.BAD_LITERAL, message, 0, min(5, len(tokens) - 1)))
            return len(tokens)
        template.encoding.append(count << 16 | opcode)
        self._token_indexes.append(0)
        index = 6
        while len(template.encoding) < count and not template.is_malformed:
            if index == len(tokens):
                message = codes.describe_word_count_mismatch("OpUnknown", count, len(template.encoding))
                template.add_error(SyntaxDiagnostic(codes.MISSING_OPERAND, message, 0, index - 1))
                break
            self._parse_token(index)
            index += 1
        return index

    def _parse_token(self, index: int) -> None:
        token = self._tokens[index]
        try:
            encoded = self._encode_token(token)
        except LiteralError:
            expected = (
                "a 32-bit unsigned number after !" if token.startswith("!") else "an id, a string or a 32-bit number"
            )
            if not self._template.is_malformed:
                self._template.add_error(
                    SyntaxDiagnostic(
                        codes.BAD_LITERAL, f"Expected {expected}, but found {describe_token(token)}", index
                    )
                )
            return
        if len(encoded) == 1 and token != ID_PLACEHOLDER:
            self._numbers[index] = encoded[0]
        if index in self._template.resolved_words:
            self._resolved[len(self._template.encoding)] = ~self._id_count
            self._id_count += 1
        self._template.encoding += encoded
        self._token_indexes += [index] * len(encoded)

    def _encode_token(self, token: str) -> tuple[int, ...]:
        if token == ID_PLACEHOLDER:
            self._id_count += 1
            return (~(self._id_count - 1),)
        if is_string(token):
            return encode_string(parse_string(token)[0])
        return (parse_immediate(token[1:]) if token.startswith("!") else parse_raw_number(token),)

    def _decode_words(self) -> None:
        template = self._template
        if template.is_malformed:
            return
        named_result = template.result
        template.operands = []
        template.result_type = None
        words = [self._resolved.get(index, word) for index, word in enumerate(template.encoding)]
        decode_instruction(template, words, self._token_indexes, self._get_context)
        template.result = named_result or template.result
        self._record_raw_ids()
        if template.op == Op.ExtInstImport and not template.is_malformed:
            self._check_extended_set_name()

    def _record_raw_ids(self) -> None:
        """Set `raw_ids` on the template, and mark it as malformed if one of them is unresolved."""
        template = self._template
        operands = filter(None, (template.result_type, template.result, *template.operands))
        id_operands = [operand for operand in operands if operand.spec.kind.is_id]
        token_indexes = [operand.token_index for operand in id_operands]
        template.raw_ids = tuple((index, self._numbers[index]) for index in token_indexes if index in self._numbers)
        unresolved = [operand for operand in id_operands if operand.id_index is None]
        # If the id that supplies the context is unresolved, a decoding error is only a consequence of that.
        if unresolved and (self._has_unresolved_context or not template.is_malformed):
            message = f"This raw word cannot be resolved to an id, so this {template.op} is not checked"
            template.diagnostics = [SyntaxDiagnostic(codes.UNCHECKED_WORDS, message, unresolved[0].token_index)]
            template.is_malformed = True
        if template.result and template.result.id_index is None:
            template.result = None

    def _check_extended_set_name(self) -> None:
        name = self._template.operands[0]
        if not get_extended_set(name.value):
            message = codes.describe_unknown_set(name.value)
            error = SyntaxDiagnostic(codes.UNKNOWN_SET, message, name.token_index, self._token_indexes[-1])
            self._template.add_error(error, is_unencodable=False)

    def _get_context(self, word: int) -> OperandContext:
        if word < 0:
            self._template.context_id_index = ~word
        self._has_unresolved_context = word >= 0
        return self._context
