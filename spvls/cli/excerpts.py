"""Renders diagnostics for a terminal, each with an excerpt: its source lines, with the ranges underlined."""

import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spvcore import Analysis, Diagnostic
from spvcore.support.diagnostics import Position, Range
from spvcore.syntax.buffer import TextBuffer

from ..stdio import STDIO_NAME
from .terminal import StyledText, measure_width, print_styled, replace_unprintable

_SEVERITY_STYLES = {"error": "bold red", "warning": "bold yellow", "hint": "bold cyan"}
_GUTTER_STYLE = "blue"
_MAX_RELATED_COUNT = 4
_MAX_CONTEXT_LENGTH = 70
"""The number of characters shown of an underlined range, and on each side of it."""


type Source = Analysis | str | None
"""The text that diagnostics refer to, or its analysis. None if it is unavailable."""


class _Underline(NamedTuple):
    range: Range
    """Columns count code points."""
    marker: str
    label: str
    style: str


def report_diagnostics(name: str, diagnostics: Iterable[Diagnostic], analysis: Analysis | None) -> None:
    """Print the `diagnostics` of the file `name` to stderr."""
    print_styled(render_diagnostics(name, diagnostics, analysis), sys.stderr)


def render_diagnostics(name: str, diagnostics: Iterable[Diagnostic], source: Source) -> list[StyledText]:
    """Render `diagnostics`, whose columns count UTF-16 code units. If `source` is None, there are no excerpts."""
    display_name = _get_display_name(name)
    buffer = _load_buffer(source)
    segments: list[StyledText] = []
    for diagnostic in diagnostics:
        severity = "note" if diagnostic.severity == "hint" else diagnostic.severity
        segments.append((f"{severity}[{diagnostic.code}]", _SEVERITY_STYLES[diagnostic.severity]))
        segments.append((f": {replace_unprintable(diagnostic.message)}\n", "bold"))
        if buffer is None or diagnostic.range.start == diagnostic.range.end:
            segments.append((f"  --> {display_name}\n\n", _GUTTER_STYLE))
        else:
            segments += _render_excerpt(display_name, diagnostic, buffer)
    return segments


def render_concisely(name: str, diagnostics: Iterable[Diagnostic], source: Source) -> list[StyledText]:
    """Render each of `diagnostics` as `path:line:column: severity[code] message`."""
    buffer = _load_buffer(source)
    segments: list[StyledText] = []
    for diagnostic in diagnostics:
        start = diagnostic.range.start
        line, column = buffer.decode_position(start, "utf-16") if buffer else start
        segments.append((f"{_get_display_name(name)}:{line + 1}:{column + 1}: ", ""))
        segments.append((f"{diagnostic.severity}[{diagnostic.code}]", _SEVERITY_STYLES[diagnostic.severity]))
        segments.append((f" {replace_unprintable(diagnostic.message)}\n", ""))
    return segments


def _get_display_name(name: str) -> str:
    return "<stdin>" if name == STDIO_NAME else replace_unprintable(name)


def _load_buffer(source: Source) -> TextBuffer | None:
    if not isinstance(source, str):
        return source.module.source.buffer if source else None
    buffer = TextBuffer()
    buffer.replace_range(Position(0, 0), Position(0, 0), source)
    return buffer


def _render_excerpt(display_name: str, diagnostic: Diagnostic, buffer: TextBuffer) -> Iterator[StyledText]:
    def decode_range(encoded: Range) -> Range:
        return Range(buffer.decode_position(encoded.start, "utf-16"), buffer.decode_position(encoded.end, "utf-16"))

    primary = _Underline(decode_range(diagnostic.range), "^", "", _SEVERITY_STYLES[diagnostic.severity])
    underlines = [primary]
    for related in diagnostic.related[:_MAX_RELATED_COUNT]:
        underlines.append(_Underline(decode_range(related.range), "-", related.message, _GUTTER_STYLE))
    gutter_width = max(len(str(underline.range.start.line + 1)) for underline in underlines)
    indent = " " * gutter_width
    start = primary.range.start
    yield f"{indent}--> {display_name}:{start.line + 1}:{start.character + 1}\n", _GUTTER_STYLE

    previous_row = None
    for underline in sorted(underlines):
        line_index = underline.range.start.line
        prefix, underlined, suffix = _split_line(buffer.lines[line_index].rstrip("\r\n"), underline.range)
        text = prefix + underlined + suffix
        if (line_index, text) != previous_row:
            previous_row = line_index, text
            yield f"{line_index + 1:{gutter_width}} | ", _GUTTER_STYLE
            yield f"{text}\n", ""
        markers = " " * measure_width(prefix) + underline.marker * max(1, measure_width(underlined))
        yield f"{indent} | ", _GUTTER_STYLE
        yield f"{markers} {replace_unprintable(underline.label)}".rstrip() + "\n", underline.style
    yield "\n", ""


def _split_line(line: str, text_range: Range) -> list[str]:
    """Return the parts of `line` before, in and after `text_range`, truncated and printable."""
    start = text_range.start.character
    end = text_range.end.character if text_range.end.line == text_range.start.line else len(line)
    end = min(end, start + _MAX_CONTEXT_LENGTH)
    prefix = line[max(0, start - _MAX_CONTEXT_LENGTH) : start]
    if start > _MAX_CONTEXT_LENGTH:
        prefix = f"...{prefix}"
    suffix = line[end : end + _MAX_CONTEXT_LENGTH]
    if len(line) > end + _MAX_CONTEXT_LENGTH:
        suffix = f"{suffix}..."
    return [replace_unprintable(part.replace("\t", "    ")) for part in (prefix, line[start:end], suffix)]
