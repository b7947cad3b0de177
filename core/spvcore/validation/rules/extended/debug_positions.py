"""Rules that keep the lines and columns of debug information within the embedded source text."""

from functools import lru_cache

from ....grammar import Op
from ....support.diagnostics import Code
from ....support.messages import pluralize
from ...checks.debug_operands import OPENCL_DEBUG_INFO, get_number_value
from ...checks.extended_sets import SHADER_DEBUG_INFO
from ...checks.operands import get_defining_opcode
from ...registry import rule
from ...views import InstructionView, OperandView, RuleContext

SOURCE_POSITION = Code(
    "source-position",
    "A line or column in debug information is outside the embedded source text, so a debugger cannot map the "
    "instruction to its source.",
)

_SOURCE_NOTE = "the source text is given here"
_DECLARATIONS = (
    "DebugTypedef DebugTypeEnum DebugTypeComposite DebugTypeMember DebugTypeTemplateParameter DebugGlobalVariable "
    "DebugFunctionDeclaration DebugFunction DebugLexicalBlock DebugLocalVariable"
)


@lru_cache(maxsize=64)
def _compute_line_lengths(chunks: tuple[str, ...]) -> list[int]:
    text = "".join(chunks).encode(errors="surrogateescape")
    return [len(line) for line in text.splitlines()]


def _get_line_lengths(source: OperandView) -> list[int]:
    """Return the length in bytes of each line of the DebugSource `source`, or [] if it embeds no text."""
    if get_defining_opcode(source) != "DebugSource":
        return []
    texts = source.definition.arguments[1:2]
    following = source.definition.next
    while texts and following and following.extended == "DebugSourceContinued":
        texts.append(following.arguments[0])
        following = following.next
    if not texts or any(text.op != Op.String for text in texts):
        return []
    return _compute_line_lengths(tuple(text.definition.operands[0].value for text in texts))


def _expect_in_source(source: OperandView, line: OperandView, column: OperandView) -> None:
    lengths = _get_line_lengths(source)
    line_number = get_number_value(line)
    if not lengths or not line_number:
        return
    if line_number > len(lengths):
        requirement = f"be within the {pluralize(len(lengths), 'line')} of {source}"
        line.require_condition(
            False,
            requirement,
            SOURCE_POSITION,
            actual=f"it is {line_number}",
            related=[(source.definition, _SOURCE_NOTE)],
        )
    last = lengths[line_number - 1] + 1
    if (get_number_value(column) or 0) > last:
        requirement = f"be at most {last}, the end of line {line_number} of {source}"
        actual = f"it is {get_number_value(column)}"
        column.require_condition(
            False, requirement, SOURCE_POSITION, actual=actual, related=[(source.definition, _SOURCE_NOTE)]
        )


def _expect_in_order(start: OperandView, end: OperandView) -> None:
    first, last = start.constant, end.constant
    if first is not None and last is not None:
        end.require_condition(
            first <= last, f"be at least {start.spec.title}, {first}", SOURCE_POSITION, actual=f"it is {last}"
        )


@rule(_DECLARATIONS.split(), extended=OPENCL_DEBUG_INFO)
@rule(_DECLARATIONS.split(), extended=SHADER_DEBUG_INFO)
def check_declaration_position(inst: InstructionView, context: RuleContext) -> None:
    source, line, column = inst.get_operand("Source"), inst.get_operand("Line"), inst.get_operand("Column")
    if source and line and column:
        _expect_in_source(source, line, column)


@rule("DebugLine", extended=SHADER_DEBUG_INFO)
def check_debug_line_range(inst: InstructionView, context: RuleContext) -> None:
    source, first_line, last_line, first_column, last_column = inst.arguments[:5]
    first_line.require_condition(first_line.constant != 0, "be at least 1", SOURCE_POSITION, actual="it is 0")
    _expect_in_order(first_line, last_line)
    if first_line.constant == last_line.constant:
        _expect_in_order(first_column, last_column)
    _expect_in_source(source, last_line, last_column)
    _expect_in_source(source, first_line, first_column)
