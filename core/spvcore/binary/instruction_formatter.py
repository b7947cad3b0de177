"""Formats one decoded instruction, with the indentation and colors of spirv-dis."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..config.options import Options
from ..syntax.formatter import OPCODE_COLUMN
from ..syntax.templates import InstructionTemplate, OperandContext, ParsedOperand
from .decoder import MAX_CACHED_WORD_COUNT, MAX_TEMPLATE_COUNT, BinaryDecoder, get_id_word_indexes
from .friendly_names import IdNames
from .literals import format_literal

_UNKNOWN_OPCODE_NOTE = "note: ID bound may be incorrect after reassembly"
"""Part of the output format of `--handle-unknown-opcodes`."""


class Palette(NamedTuple):
    """An ANSI escape sequence for each kind of token. The defaults give plain text."""

    result: str = ""
    id: str = ""
    number: str = ""
    string: str = ""
    offset: str = ""
    reset: str = ""


_ANSI_PALETTE = Palette(*(f"\x1b[{code}m" for code in ("34", "33", "31", "32", "1;30", "0")))

_format_strings: defaultdict[Palette, dict[InstructionTemplate, tuple[str, list[int]]]] = defaultdict(dict)
"""The results of `_build_format_string`, which all modules share, as they do the templates."""


class InstructionFormatter:
    def __init__(self, decoder: BinaryDecoder, names: IdNames, options: Options) -> None:
        self.names = names
        self.palette = _ANSI_PALETTE if options.is_colored else Palette()
        self.indent = "" if options.no_indent else " " * OPCODE_COLUMN
        self._result_width = len(self.indent) - len(" = ")
        self._decoder = decoder
        self._should_write_plain_words = options.handle_unknown_opcodes
        self._format_strings = _format_strings[self.palette]
        if len(self._format_strings) > MAX_TEMPLATE_COUNT:
            self._format_strings.clear()

    def format_instruction(self, template: InstructionTemplate, words: Sequence[int], nesting: str = "") -> str:
        """Return the instruction's line, where the spaces in `nesting` come just before the opcode."""
        if template.is_malformed:
            return self._format_raw_instruction(template)
        names = self.names
        format_string, id_indexes = self._format_strings.get(template) or self._add_format_string(template, words)
        text = format_string % tuple([names[words[index]] for index in id_indexes])
        if not template.result:
            return f"{self.indent}{nesting}{text}"
        result = f"%{names[words[template.result.token_index]]}".rjust(self._result_width)
        return f"{self.palette.result}{result}{self.palette.reset} = {nesting}{text}"

    def format_decoration(self, template: InstructionTemplate, words: Sequence[int]) -> str:
        """Return the operands of an OpDecorate that follow its target."""
        format_string, id_indexes = self._format_strings.get(template) or self._add_format_string(template, words)
        text = format_string % tuple([self.names[words[index]] for index in id_indexes])
        return text.split(" ", 2)[2]

    def _add_format_string(self, template: InstructionTemplate, words: Sequence[int]) -> tuple[str, list[int]]:
        context = self._decoder.get_context(words[1]) if len(words) > 1 else None
        result = _build_format_string(template, context, self.palette)
        if len(words) <= MAX_CACHED_WORD_COUNT:
            self._format_strings[template] = result
        return result

    def _format_raw_instruction(self, template: InstructionTemplate) -> str:
        first_word, *operand_words = template.encoding
        word_count, opcode = divmod(first_word, 1 << 16)
        head = f"{self.indent}OpUnknown({opcode}, {word_count})"
        if self._should_write_plain_words:
            return f"{' '.join([head, *map(str, operand_words)])}  ; {_UNKNOWN_OPCODE_NOTE}"
        id_indexes = get_id_word_indexes(template)
        tokens = (f"%{word}" if index in id_indexes else f"!{word:#x}" for index, word in enumerate(operand_words, 1))
        return f"{' '.join([head, *tokens])} ; {template.diagnostics[0].message}"


def _build_format_string(
    template: InstructionTemplate, context: OperandContext, palette: Palette
) -> tuple[str, list[int]]:
    """Return the text of `template` from its opcode on, with `%s` for each id's name, and their word indexes."""
    operands = [operand for operand in (template.result_type, *template.operands) if operand]
    pieces = [template.spec.preferred_name if template.spec else template.op]
    is_raw = False
    for operand in operands:
        if operand.spec.kind.is_id:
            pieces.append(f"{palette.id}%%%s{palette.reset}")
        elif not is_raw and (text := format_literal(template, operand, context)) is not None:
            pieces.append(_color_literal(operand, text, palette).replace("%", "%%"))
        else:
            # After one raw word, the assembler reads no more names or typed literals in this instruction.
            is_raw = True
            pieces += (f"!{word:#x}" for word in operand.encoded)
    return " ".join(pieces), [operand.token_index for operand in operands if operand.spec.kind.is_id]


def _color_literal(operand: ParsedOperand, text: str, palette: Palette) -> str:
    """Every operand ends with a reset, even directly after another one."""
    kind = operand.spec.kind
    if kind.name == "LiteralString":
        return f'"{palette.string}{text[1:-1]}{palette.reset}"{palette.reset}'
    if kind.name in ("LiteralExtInstInteger", "LiteralSpecConstantOpInteger"):
        return f"{palette.number}{text}{palette.reset}"
    if kind.category == "Literal":
        return f"{palette.number}{text}{palette.reset}{palette.reset}"
    return f"{text}{palette.reset}"
