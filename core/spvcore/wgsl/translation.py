"""The translator's result: the code, the interface that the host needs, and the source map."""

from collections.abc import Sequence
from itertools import chain, count
from typing import Any, NamedTuple

from ..model import Module
from ..support.diagnostics import Diagnostic
from ..syntax.buffer import TextBuffer
from .interface import LineLookup, LinkedProgram, describe_interface
from .printer import PrintedDeclaration, print_declaration, print_module
from .query import QueryDatabase, ResultCache

type SourceMap = list[list[int]]


class Translation(NamedTuple):
    code: str
    diagnostics: list[Diagnostic]
    """Errors for what WGSL does not support, and hints for what was added, moved or fixed."""
    interface: dict[str, Any]
    """The device requirements, entry points, bindings, immediate data and overrides, ready for JSON."""
    source_map: list[list[int]]
    """For each line of `code`, the lines of the instructions that it came from. All are zero-based."""

    def wgsl_lines(self, spirv_line: int) -> list[int]:
        """Return the lines of `code` that came from a line of the assembly."""
        return [line for line, sources in enumerate(self.source_map) if spirv_line in sources]


class TranslationBuilder:
    """Builds translations, which share their unchanged parts: the code, the source map, its rows and so on."""

    def __init__(self, module: Module, database: QueryDatabase) -> None:
        self._source = module.source
        self._database = database
        self._cache = ResultCache()
        self._line_lookup: LineLookup | None = None
        self._positions: tuple[int, list[int]] | None = None
        """The move count and the order keys that `_line_lookup` assumes."""

    def build_translation(self, program: LinkedProgram) -> Translation:
        """The result has no diagnostics."""
        code, source_map = self.build_code(program)
        interface = describe_interface(self._database, program, self._get_line_lookup(), self._cache)
        return Translation(code, [], interface, source_map)

    def build_code(self, program: LinkedProgram) -> tuple[str, SourceMap]:
        printed = self._cache.map_results(print_declaration, program.declarations)
        get_line = self._get_line_lookup()
        return self._cache.get_result(self._join_parts, program.extensions, program.disabled_rules, printed, get_line)

    def _join_parts(
        self,
        extensions: Sequence[str],
        disabled_rules: Sequence[str],
        declarations: Sequence[PrintedDeclaration],
        get_line: LineLookup,
    ) -> tuple[str, SourceMap]:
        parts = print_module(extensions, disabled_rules, declarations)
        texts = self._cache.map_results(_join_lines, parts)
        rows = self._cache.map_results(self._map_lines, parts, get_line)
        # An edit often changes only one of the two.
        return self._cache.get_result("".join, texts), self._cache.get_result(_concatenate_rows, rows)

    def _get_line_lookup(self) -> LineLookup:
        """Return the same function until an instruction may have moved to another line."""
        source = self._source
        if self._line_lookup is None or self._positions != (source.move_count, source.buffer.order_keys):
            self._positions = source.move_count, source.buffer.order_keys.copy()
            self._line_lookup = _build_line_lookup(source.buffer)
        return self._line_lookup

    def _map_lines(self, part: PrintedDeclaration, get_line: LineLookup) -> SourceMap:
        self._database.check_cancelled()
        return [sorted({get_line(inst) for inst in sources}) for _, sources in part.lines]


def _build_line_lookup(buffer: TextBuffer) -> LineLookup:
    lines = dict(zip(buffer.order_keys, count()))
    # Only the first instruction on a line has the line's own key.
    return lambda inst: lines.get(inst.order_key) or buffer.get_line_number(inst.order_key)


def _join_lines(part: PrintedDeclaration) -> str:
    return "".join([f"{text}\n" for text, _ in part.lines])


def _concatenate_rows(rows: list[SourceMap]) -> SourceMap:
    return list(chain.from_iterable(rows))
