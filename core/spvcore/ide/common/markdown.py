"""Markdown output in which a shader's names and strings cannot act as markup."""

import re
from collections.abc import Iterable, Sequence

from ...support.messages import escape_unprintable, truncate_text

type Property = tuple[str, object]
"""A label and a Markdown value. A false value omits the property."""

MAX_CODE_SPAN_COUNT = 12

_MARKUP = re.compile(
    r"^(?P<fence>```+)\w*\n(?P<block>.+?)\n(?P=fence)$|(?P<ticks>`+)(?P<span>.+?)(?P=ticks)|\[\w+\]\((?P<url>\S+)\)",
    re.M | re.S,
)


def format_code(value: object) -> str:
    """Return `value` as an inline code span, truncated to one short line."""
    text = truncate_text(str(value))
    fence = _choose_fence(text, min_length=1)
    return f"{fence} {text} {fence}" if "`" in text or not text.strip() else f"{fence}{text}{fence}"


def format_code_list(values: Iterable[object]) -> str:
    items = list(values)
    text = ", ".join(map(format_code, items[:MAX_CODE_SPAN_COUNT]))
    omitted_count = len(items) - MAX_CODE_SPAN_COUNT
    return f"{text} and {omitted_count} more" if omitted_count > 0 else text


def format_code_block(text: str, language: str = "") -> str:
    text = escape_unprintable(text.replace("\r\n", "\n"), "\n\t")
    fence = _choose_fence(text, min_length=3)
    return f"{fence}{language}\n{text}\n{fence}"


def format_properties(properties: Iterable[Property]) -> str:
    return "\n".join(f"- {label}: {value}" for label, value in properties if value)


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines: list[Sequence[object]] = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(_escape_cell, line)) + " |" for line in lines)


def strip_markdown(text: str) -> str:
    """Return `text`, which this module produced, as plain text."""
    return _MARKUP.sub(lambda match: match["block"] or match["span"] or match["url"], text)


def _escape_cell(value: object) -> str:
    """Escape pipes. One that follows a backslash becomes a hex escape, because renderers disagree on that case."""
    return str(value).replace("\\|", "\\\\x7c").replace("|", "\\|")


def _choose_fence(text: str, min_length: int) -> str:
    """Return a run of backticks that is longer than any in `text`."""
    return "`" * max([min_length, *(len(run) + 1 for run in re.findall("`+", text))])
