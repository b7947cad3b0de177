"""Unresolved diagnostics, which refer to tokens instead of ranges and so stay valid when an edit moves lines."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ..support.diagnostics import Code, Diagnostic, FixHint, Position, Range, RelatedInformation, SourceLocation
from ..syntax.buffer import Encoding
from ..syntax.lexer import Token
from .incremental.source import SourceIndex
from .nodes import Instruction
from .settings import DirectiveIndex

MAX_MERGED_COUNT = 20


class TokenSpan(NamedTuple):
    instruction: Instruction | None
    """None for the file as a whole."""
    token_index: int | None = None
    """None for the opcode."""
    last_token_index: int | None = None

    @staticmethod
    def from_result(inst: Instruction) -> TokenSpan:
        return TokenSpan(inst, inst.template.result.token_index if inst.template.result else None)

    @property
    def sort_key(self) -> tuple[int, int]:
        inst = self.instruction
        if inst is None:
            return -1, 0
        return inst.order_key, inst.template.opcode_token_index if self.token_index is None else self.token_index


class UnresolvedDiagnostic(NamedTuple):
    code: Code
    message: str
    span: TokenSpan
    related: tuple[tuple[TokenSpan, str], ...] = ()
    fix_hints: tuple[FixHint, ...] = ()
    cause: Hashable = None
    """Diagnostics with an equal `cause` are merged: the first is reported, with the others as related locations."""
    rank: int = 0
    """Of two diagnostics on the same token, only the one with the lower `rank` is reported."""
    comment: Token | None = None
    """The comment to underline instead of `span`. An edit invalidates it, so such a diagnostic is never cached."""
    source_location: SourceLocation | None = None


def merge_diagnostics(first: UnresolvedDiagnostic, others: list[UnresolvedDiagnostic]) -> UnresolvedDiagnostic:
    """Add `others`, and their own related locations, to the related locations of `first`."""
    others = others[:MAX_MERGED_COUNT]
    notes = [(other.span, "also here" if other.message == first.message else other.message) for other in others]
    notes += [note for other in others for note in other.related if note not in first.related]
    return first._replace(related=(*first.related, *dict.fromkeys(notes))) if others else first


def iter_syntax_diagnostics(inst: Instruction) -> Iterator[UnresolvedDiagnostic]:
    for error in inst.template.diagnostics:
        fix_hints = (error.fix_hint,) if error.fix_hint else ()
        yield UnresolvedDiagnostic(
            error.code, error.message, TokenSpan(inst, error.token_index, error.last_token_index), fix_hints=fix_hints
        )


class RangeResolver:
    """Converts token spans to ranges, with columns in the code units of `encoding`."""

    def __init__(self, source: SourceIndex, encoding: Encoding = "utf-16") -> None:
        self._source = source
        self._encoding: Encoding = encoding

    def resolve_diagnostic(self, diagnostic: UnresolvedDiagnostic) -> Diagnostic:
        code = diagnostic.code
        comment = diagnostic.comment
        resolved_range = self.encode_range(comment.range) if comment else self.resolve_range(diagnostic.span)
        related = tuple(RelatedInformation(self.resolve_range(span), message) for span, message in diagnostic.related)
        return Diagnostic(
            code.name,
            code.severity,
            diagnostic.message,
            resolved_range,
            related,
            diagnostic.fix_hints,
            diagnostic.source_location,
        )

    def resolve_directive_errors(self, directives: DirectiveIndex) -> list[Diagnostic]:
        return [
            Diagnostic(code.name, code.severity, message, self.encode_range(comment.range))
            for comment, code, message in directives.errors
        ]

    def resolve_range(self, span: TokenSpan) -> Range:
        inst = span.instruction or next(iter(self._source.instructions), None)
        tokens = self._source.get_tokens(inst) if inst else []
        if inst is None or not tokens:
            return Range(Position(0, 0), Position(0, 0))
        first = min(inst.template.opcode_token_index if span.token_index is None else span.token_index, len(tokens) - 1)
        last = min(max(first, span.last_token_index or 0), len(tokens) - 1)
        return self.encode_range(Range(tokens[first].range.start, tokens[last].range.end))

    def encode_range(self, text_range: Range) -> Range:
        buffer = self._source.buffer
        return Range(
            buffer.encode_position(text_range.start, self._encoding),
            buffer.encode_position(text_range.end, self._encoding),
        )
