"""Classifies each token by its operand kind or, for an id, by its defining instruction."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from ...grammar import Op
from ...model import CONSTANT_OPS, VARIABLE_OPS, ChangeKind, Changes, Instruction, Module, Symbol
from ...syntax.buffer import split_lines
from ...syntax.lexer import Token, lex_logical_line
from ...syntax.templates import InstructionTemplate

TOKEN_TYPES = (
    *("keyword", "type", "struct", "function", "parameter", "variable"),
    *("label", "namespace", "enumMember", "number", "string", "comment"),
)
TOKEN_MODIFIERS = ("declaration", "readonly", "defaultLibrary", "static")

type TokenStyle = tuple[int, int]
"""An index into `TOKEN_TYPES`, and a bit mask over `TOKEN_MODIFIERS`."""


def _make_style(type: str, *modifiers: str) -> TokenStyle:
    return TOKEN_TYPES.index(type), sum(1 << TOKEN_MODIFIERS.index(modifier) for modifier in modifiers)


_DECLARATION_BIT = 1 << TOKEN_MODIFIERS.index("declaration")
_TYPE_STYLE = _make_style("type")
_VALUE_STYLE = _make_style("variable")
_GLOBAL_STYLE = _make_style("variable", "static")
_COMMENT_STYLE = _make_style("comment")
_ID_STYLES: dict[str, TokenStyle] = {
    **dict.fromkeys(CONSTANT_OPS, _make_style("variable", "readonly")),
    Op.TypeStruct: _make_style("struct"),
    Op.Function: _make_style("function"),
    Op.FunctionParameter: _make_style("parameter"),
    Op.Label: _make_style("label"),
    Op.ExtInstImport: _make_style("namespace"),
}
_LITERAL_STYLES = {
    "LiteralString": _make_style("string"),
    "LiteralExtInstInteger": _make_style("function", "defaultLibrary"),
    "LiteralSpecConstantOpInteger": _make_style("keyword"),
}


class IdStyleCache(dict[Symbol, TokenStyle]):
    def __missing__(self, symbol: Symbol) -> TokenStyle:
        style = self[symbol] = _compute_id_style(symbol)
        return style

    def evict_changed_styles(self, changes: Changes) -> set[Instruction]:
        """Evict the styles that `changes` invalidate. Return the instructions whose tokens may differ as a result."""
        affected = changes[ChangeKind.INSTRUCTION]
        restyled = {inst for inst in affected if inst.template.context_id_index is not None}
        variables = {inst.result for inst in affected if inst.op in VARIABLE_OPS}
        for symbol in self.keys() & (changes[ChangeKind.DEFINITION] | changes[ChangeKind.OCCURRENCES] | variables):
            if not symbol.occurrences or self[symbol] != _compute_id_style(symbol):
                del self[symbol]
                restyled |= symbol.occurrences
        return restyled


def iter_styled_tokens(module: Module, lines: range, id_styles: IdStyleCache) -> Iterator[tuple[Token, TokenStyle]]:
    """Yield the tokens of every logical line that overlaps `lines`, in text order."""
    source = module.source
    line = source.find_logical_line_start(lines.start)
    index = source.get_index_at_line(line)
    # While a large file is being parsed, the lines after the last parsed instruction get no tokens.
    while line < lines.stop and (source.is_parsed or index < len(module.instructions)):
        tokens, comments, line = lex_logical_line(source.buffer.lines, line)
        styles: list[TokenStyle | None] = []
        while len(styles) < len(tokens) and index < len(module.instructions):
            styles += _get_instruction_styles(module.instructions[index], id_styles)
            index += 1
        styled = [(token, style) for token, style in zip(tokens, styles, strict=False) if style]
        if comments or (tokens and tokens[0].line != line - 1):
            styled += ((comment, _COMMENT_STYLE) for comment in comments)
            styled = sorted(_split_multiline_tokens(styled), key=lambda entry: (entry[0].line, entry[0].column))
        yield from styled


def _split_multiline_tokens(styled: Iterable[tuple[Token, TokenStyle]]) -> Iterator[tuple[Token, TokenStyle]]:
    """A string can span lines, but few editors support multiline tokens."""
    for token, style in styled:
        for offset, text in enumerate(split_lines(token.text)):
            yield Token(text.rstrip("\r\n"), token.line + offset, 0 if offset else token.column), style


def _get_instruction_styles(inst: Instruction, id_styles: IdStyleCache) -> list[TokenStyle | None]:
    styles = [*_get_template_styles(inst.template)]
    for index, symbol in inst.get_id_tokens():
        type, modifiers = id_styles[symbol]
        styles[index] = type, modifiers | (_DECLARATION_BIT if index == 0 and inst.result else 0)
    return styles


def _compute_id_style(symbol: Symbol) -> TokenStyle:
    inst = symbol.definition
    if inst is None:
        return _VALUE_STYLE
    if inst.op in VARIABLE_OPS and inst.function is None:
        return _GLOBAL_STYLE
    return _ID_STYLES.get(inst.op) or (_TYPE_STYLE if inst.declares_type else _VALUE_STYLE)


@lru_cache(2048)
def _get_template_styles(template: InstructionTemplate) -> tuple[TokenStyle | None, ...]:
    styles = {template.opcode_token_index: _make_style("keyword")} if template.spec else {}
    for operand in template.operands:
        kind = operand.spec.kind
        default = _make_style("enumMember" if kind.by_value else "number")
        styles[operand.token_index] = _LITERAL_STYLES.get(kind.name, default)
    return tuple(map(styles.get, range(len(template.tokens))))
