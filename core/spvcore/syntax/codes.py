"""The diagnostic codes of syntax errors, and the message fragments that the parsers share."""

import unicodedata

from ..grammar import describe_grammar
from ..support.diagnostics import Code
from ..support.messages import pluralize, truncate_text
from .templates import ID_PLACEHOLDER

STRAY_TEXT = Code(
    "stray-text",
    "Text is neither an instruction nor an operand, so it has no binary encoding. A comment must start with `;`.",
)
UNKNOWN_OPCODE = Code(
    "unknown-opcode", "An opcode or extended instruction is not in the grammar, so its number and operands are unknown."
)
RESULT_ID = Code(
    "result-id",
    "An instruction with a result id must be written `%id = Op...`, and any other must not. "
    "The assembler takes the Result operand from before the `=`.",
)
MISSING_OPERAND = Code(
    "missing-operand", "An instruction ends before all the operands that the grammar requires, so it cannot be encoded."
)
EXPECTED_ID = Code(
    "expected-id",
    "The grammar requires an id here, which is `%` followed by letters, digits or underscores. "
    "A literal value must be declared as a constant, and referred to by its id.",
)
BAD_LITERAL = Code(
    "bad-literal", "A numeric literal is malformed or out of range for its type, so it has no bit pattern."
)
BAD_STRING = Code("bad-string", "A string literal lacks its opening or closing quote, so its extent is unknown.")
UNKNOWN_ENUMERANT = Code(
    "unknown-enumerant",
    "A name is not an enumerant of the operand's kind, such as StorageClass, so it has no numeric value.",
)
UNKNOWN_SET = Code(
    "unknown-set",
    "OpExtInstImport names an unknown extended instruction set, whose instructions cannot be parsed. "
    "Only a set whose name starts with `NonSemantic.` may be unknown.",
)
OPERAND_CONTEXT = Code(
    "operand-context",
    "The type of a literal, or the set of an extended instruction, is not declared earlier in the module. "
    "That declaration determines how the operands are encoded.",
)
INSTRUCTION_LENGTH = Code(
    "instruction-length", "An instruction is longer than 65,535 words, the most that its 16-bit word count can hold."
)
SURPRISING_LITERAL = Code(
    "surprising-literal",
    "A literal assembles to a value that was probably not intended: "
    "for example, `010` is octal, and a float can overflow or underflow.",
    "warning",
)
UNCHECKED_WORDS = Code(
    "unchecked-words",
    "Raw words assemble, but cannot be resolved to operands or ids, so errors in their instruction are not reported.",
    "warning",
)

UNTERMINATED_STRING_MESSAGE = "This string has no closing quote"

# unicodedata has no names for control characters.
_CONTROL_CHARACTER_NAMES = {
    "\x1b": "escape, the start of a terminal color code",
    "\f": "form feed",
    "\v": "vertical tab",
    "\0": "null",
}


def describe_token(token: str) -> str:
    """Quote `token` for a message, naming its first non-ASCII or unprintable character, which may be invisible."""
    if token == ID_PLACEHOLDER:
        return "an id"
    unusual_char = next((char for char in token if not (char.isascii() and char.isprintable())), None)
    if unusual_char is None or token.startswith('"'):
        return f"'{truncate_text(token)}'"
    name = _CONTROL_CHARACTER_NAMES.get(unusual_char) or unicodedata.name(unusual_char, "").lower()
    return f"'{truncate_text(token)}', which contains U+{ord(unusual_char):04X}" + (f" ({name})" if name else "")


def describe_word_count_mismatch(op: str, word_count: int, actual_count: int) -> str:
    return f"{op} has a word count of {word_count}, but is {pluralize(actual_count, 'word')} long"


def describe_unknown_set(name: str) -> str:
    return f'"{truncate_text(name)}" is not an extended instruction set of {describe_grammar()}'
