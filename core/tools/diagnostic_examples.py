"""Selects and formats one example of each diagnostic code, for docs/diagnostics.md.

Every message is produced by running the engine: on the test fixtures or, for a code that no fixture marks, on an
input that is built here.
"""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence, Set
from pathlib import Path
from typing import NamedTuple

import spvcore
from spvcore import Analysis, Diagnostic, embedding
from spvcore.support.diagnostics import Range
from spvcore.validation.unused_ids import UnusedIdTracker, make_unused_id_hint

ROOT = Path(__file__).resolve().parents[2]
MAX_RELATED_COUNT = 3
MAX_DEFINITION_COUNT = 3

_MARKER_LINE = re.compile(r"^;\s*<?\^+ \w+\[.*\n?", re.MULTILINE)
_SETTINGS_PREFIXES = ("; spvls:", "; Version:")
_EXTENSION_NAME = re.compile(r"[a-z](ARM|EXT|INTEL|KHR|NV|QCOM)\b")


class Example(NamedTuple):
    diagnostic: Diagnostic
    lines: Sequence[str] = ()
    """The assembly that `diagnostic` refers to, or nothing if `caption` describes the input instead."""
    caption: str = ""
    diagnosed_indexes: Set[int] = frozenset()
    """The indexes of all `lines` that have a diagnostic, since a fixture has many."""


def select_examples() -> dict[str, Example]:
    """Return the clearest example of each code, by code name."""
    selected: dict[str, Example] = {}
    for example in sorted(_iter_fixture_examples(), key=_get_sort_key):
        selected.setdefault(example.diagnostic.code, example)
    for example in _iter_constructed_examples():
        selected.setdefault(example.diagnostic.code, example)
    return selected


def format_example(example: Example) -> str:
    """Return Markdown: the caption, then a code block with the message and the lines that explain it."""
    diagnostic = example.diagnostic
    label = "note" if diagnostic.severity == "hint" else diagnostic.severity
    parts = [f"{label}[{diagnostic.code}]: {diagnostic.message}"]
    if example.lines:
        parts.append(_format_excerpt(example))
    block = "```text\n" + "\n\n".join(parts) + "\n```"
    return f"{example.caption}\n\n{block}" if example.caption else block


def _get_sort_key(example: Example) -> tuple[int, bool, int, str]:
    """Prefer an excerpt that shows no second mistake, then one without extensions, then a short message."""
    diagnostic = example.diagnostic
    indexes = _select_line_indexes(example)
    other_mistakes = (indexes & example.diagnosed_indexes) - {diagnostic.range.start.line}
    has_extension = any(_EXTENSION_NAME.search(example.lines[index]) for index in indexes)
    return len(other_mistakes), has_extension, len(diagnostic.message), diagnostic.message


def _iter_fixture_examples() -> Iterator[Example]:
    for text in _iter_marked_fixtures("tests/validation/fixtures"):
        yield from _build_examples(text, spvcore.validate(text))
    for text in _iter_marked_fixtures("tests/wgsl"):
        diagnostics = spvcore.to_wgsl(text, partial=True).diagnostics
        yield from _build_examples(text, [item for item in diagnostics if item.code.startswith("wgsl-")])


def _build_examples(text: str, diagnostics: Sequence[Diagnostic], caption: str = "") -> list[Example]:
    lines = text.split("\n")
    diagnosed_indexes = {diagnostic.range.start.line for diagnostic in diagnostics}
    return [Example(diagnostic, lines, caption, diagnosed_indexes) for diagnostic in diagnostics]


def _iter_marked_fixtures(directory: str) -> Iterator[str]:
    """Yield the text, without its marker lines, of each fixture under `directory` that has any."""
    for path in sorted((ROOT / directory).rglob("*.spvasm")):
        text, marker_count = _MARKER_LINE.subn("", path.read_text(encoding="utf-8"))
        if marker_count:
            yield text


def _iter_constructed_examples() -> Iterator[Example]:
    module = (ROOT / "examples/squares.spvasm").read_text(encoding="utf-8")

    error = _catch_error(spvcore.disassemble, module.encode())
    yield Example(error, caption="For assembly text that is saved with the extension `.spv`:")

    (error,) = spvcore.validate(module.encode("utf-16").decode("utf-8", "surrogateescape"))
    yield Example(error, caption="For a file that is saved as UTF-16:")

    (error,) = embedding.check_text("shader.spt", "119734787 65536 393230 9 0").diagnostics
    yield Example(error, caption="For a `.spt` file:")

    error = _catch_error(spvcore.assemble, f'%source = OpString "{"x" * 300_000}"')
    yield Example(error, caption="For an `OpString` of 300,000 characters:")

    text = "%int = OpTypeInt 32 1\n%int = OpTypeInt 64 1"
    yield from _build_examples(text, [_catch_error(spvcore.assemble, text)], "From `spvls as`:")

    text = module.replace("; Version: 1.3", "; Version: 1.5")
    yield from _build_examples(text, spvcore.validate(text))

    text = re.sub(r"( *%\w+ = OpConstant .*)", r"\1 !0x00010000", module, count=1)
    yield from _build_examples(text, spvcore.to_wgsl(text, partial=True).diagnostics + spvcore.validate(text))

    text = _MARKER_LINE.sub("", (ROOT / "tests/wgsl/hints/pipeline.spvasm").read_text(encoding="utf-8"))
    options = spvcore.Options(linked_module=text.replace("%shade_in Location 0", "%shade_in Location 1"))
    yield from _build_examples(text, spvcore.to_wgsl(text, options).diagnostics, "With `--link-with`:")

    text = "%float = OpTypeFloat 32\n%pi = OpConstant %float 3.14159"
    analysis = Analysis(text)
    tracker = UnusedIdTracker(analysis.module)
    hints = analysis.run_pending_updates().resolve_diagnostics([*map(make_unused_id_hint, tracker.symbols)])
    yield from _build_examples(text, hints)


def _catch_error[Input](function: Callable[[Input], object], argument: Input) -> Diagnostic:
    """Return the first diagnostic of the error that `function(argument)` raises."""
    try:
        function(argument)
    except spvcore.Error as error:
        return error.diagnostics[0]
    raise AssertionError(f"{function.__name__} accepted an example that must fail")


def _format_excerpt(example: Example) -> str:
    """Return the selected lines, with the diagnostic's ranges underlined and `...` for omitted lines."""
    diagnostic = example.diagnostic
    lines = example.lines
    underlines = [(diagnostic.range, "^", "")]
    underlines += [(related.range, "-", related.message) for related in diagnostic.related[:MAX_RELATED_COUNT]]
    indexes = sorted(_select_line_indexes(example))

    rows = []
    for index in indexes:
        if rows and index - 1 not in indexes:
            rows.append("")
        rows.append(lines[index])
        for span, character, message in underlines:
            if span.start.line == index:
                rows.append(f"{_format_underline(lines[index], span, character)} {message}".rstrip())
    return "\n".join(row or "..." for row in textwrap.dedent("\n".join(rows)).split("\n"))


def _select_line_indexes(example: Example) -> set[int]:
    """Return the indexes of the underlined lines, the definitions of the ids at issue, and the valid settings."""
    diagnostic = example.diagnostic
    lines = example.lines
    start, end = diagnostic.range
    indexes = {start.line, *(related.range.start.line for related in diagnostic.related[:MAX_RELATED_COUNT])}
    indexes |= _find_definitions(lines, f"{diagnostic.message} {lines[start.line][start.character : end.character]}")
    if len(indexes) == 1:
        indexes |= _find_definitions(lines, lines[start.line])
    settings_indexes = {index for index, line in enumerate(lines) if line.startswith(_SETTINGS_PREFIXES)}
    return indexes | (settings_indexes - example.diagnosed_indexes)


def _find_definitions(lines: Sequence[str], text: str) -> set[int]:
    """Return the indexes of the `lines` that define the first few ids in `text`."""
    names = list(dict.fromkeys(re.findall(r"%\w+", text)))[:MAX_DEFINITION_COUNT]
    prefixes = tuple(f"{name} = " for name in names)
    return {index for index, line in enumerate(lines) if line.lstrip().startswith(prefixes)}


def _format_underline(line: str, span: Range, character: str) -> str:
    end_column = span.end.character if span.end.line == span.start.line else len(line)
    return " " * span.start.character + character * max(1, end_column - span.start.character)
