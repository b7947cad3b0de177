"""Arranges formatted instructions into the lines of a disassembly, with any comments and block layout."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ..config.options import Options
from ..grammar import Op
from ..model import DECORATE_OPS, GROUP_DECORATE_OPS
from .decoder import DecodedInstruction
from .header import Header
from .instruction_formatter import InstructionFormatter
lazy from .block_layout import compute_block_layout

_MIN_COMMENT_COLUMN = 50
_MAX_INHERITED_COMMENT_COLUMN = 256
_COMMENT_ALIGNMENT = 4
_COLOR_CODE = re.compile("\x1b[^m]*m?")

_DEBUG_OPS = (
    Op.String,
    Op.Source,
    Op.SourceContinued,
    Op.SourceExtension,
    Op.Name,
    Op.MemberName,
    Op.ModuleProcessed,
    Op.Line,
    Op.NoLine,
)
_SECTION_TITLES = {
    **dict.fromkeys(_DEBUG_OPS, "Debug Information"),
    **dict.fromkeys(DECORATE_OPS | GROUP_DECORATE_OPS, "Annotations"),
}
_TYPES_TITLE = "Types, variables and constants"

type _LocatedInstruction = tuple[DecodedInstruction, int]
"""An instruction and its byte offset."""


def format_listing(
    instructions: Sequence[DecodedInstruction], formatter: InstructionFormatter, options: Options
) -> list[str]:
    if not (options.comment or options.offsets or options.nested_indent or options.reorder_blocks):
        return [formatter.format_instruction(template, words) for template, words in instructions]
    listing = _Listing(formatter, options)
    offset = 4 * len(Header._fields)
    for instruction in instructions:
        listing.add_instruction(instruction, offset)
        offset += 4 * len(instruction[1])
    # The last function may have no OpFunctionEnd.
    listing.flush_blocks()
    return listing.lines


class _Listing:
    def __init__(self, formatter: InstructionFormatter, options: Options) -> None:
        self.lines: list[str] = []
        self._formatter = formatter
        self._options = options
        self._needs_block_layout = options.nested_indent or options.reorder_blocks
        self._pending_blocks: list[list[_LocatedInstruction]] = []
        """The current function's blocks, which cannot be laid out until it ends."""
        self._written_titles: set[str] = set()
        self._decorations: defaultdict[int, list[str]] = defaultdict(list)
        self._comment_column = 0
        """The column of the previous instruction's comment, or 0 if it has none."""

    def add_instruction(self, instruction: DecodedInstruction, offset: int) -> None:
        template = instruction[0]
        if self._options.comment and not template.is_malformed:
            self._write_title(instruction)
        if template.op == Op.FunctionEnd:
            self.flush_blocks()
        elif template.op == Op.Label and not template.is_malformed and self._needs_block_layout:
            self._pending_blocks.append([])
        if self._pending_blocks:
            self._pending_blocks[-1].append((instruction, offset))
        else:
            self._write_instruction(instruction, offset)

    def flush_blocks(self) -> None:
        blocks, self._pending_blocks = self._pending_blocks, []
        if not blocks:
            return
        layout = compute_block_layout([[instruction for instruction, _ in block] for block in blocks])
        indent_unit = "  " if self._options.nested_indent else ""
        for index in layout.order if self._options.reorder_blocks else range(len(blocks)):
            label, *body = blocks[index]
            nesting = indent_unit * layout.depths.get(index, 0)
            if self._options.nested_indent:
                self.lines.append("")
            self._write_instruction(*label, nesting)
            for instruction, offset in body:
                self._write_instruction(instruction, offset, nesting + indent_unit)

    def _write_title(self, instruction: DecodedInstruction) -> None:
        """Write a title before each function, and before the first instruction of each other section."""
        template, words = instruction
        if template.op == Op.Function:
            title = f"Function {self._formatter.names[words[2]]}"
            if self._options.nested_indent:
                self.lines.append("")
        else:
            title = (
                _TYPES_TITLE if template.spec and template.spec.declares_type else _SECTION_TITLES.get(template.op, "")
            )
            if not title or title in self._written_titles:
                return
            self._written_titles.add(title)
        self.lines += ("", f"{self._formatter.indent}; {title}")

    def _write_instruction(self, instruction: DecodedInstruction, offset: int, nesting: str = "") -> None:
        template, words = instruction
        line = self._formatter.format_instruction(template, words, nesting)
        if template.is_malformed:
            self.lines.append(line)
        elif comments := self._collect_comments(instruction, offset):
            width = len(_COLOR_CODE.sub("", line).encode("utf-8", "surrogateescape"))
            column = max(width + 2, self._comment_column, _MIN_COMMENT_COLUMN)
            column += -column % _COMMENT_ALIGNMENT
            self._comment_column = min(column, _MAX_INHERITED_COMMENT_COLUMN)
            self.lines.append(f"{line}{' ' * (column - width)}; {', '.join(comments)}")
        else:
            self._comment_column = 0
            self.lines.append(line)

    def _collect_comments(self, instruction: DecodedInstruction, offset: int) -> list[str]:
        template, words = instruction
        palette = self._formatter.palette
        comments = [f"{palette.offset}{offset:#010x}{palette.reset}"] if self._options.offsets else []
        if not self._options.comment:
            return comments
        if template.op == Op.Name:
            comments.append(f"id %{words[1]}")
        elif template.op == Op.Decorate:
            decoration = self._formatter.format_decoration(template, words)
            # The rest of a multiline string would be outside the comment.
            self._decorations[words[1]].append(decoration.replace("\n", " "))
        elif template.result:
            comments += self._decorations.get(words[template.result.token_index], ())
        return comments
