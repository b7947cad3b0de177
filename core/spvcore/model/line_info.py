"""Locations in the high-level source, such as GLSL, HLSL or Slang, that a module was compiled from.

A *marker* is an OpLine, OpNoLine, DebugLine or DebugNoLine. It applies until the next marker or the end of its block.
A *file id* is the OpString that an OpLine names, or the DebugSource that a DebugLine names.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from ..grammar import Op
from ..support.diagnostics import SourceLocation
from ..syntax.buffer import split_lines
from .extended_sets import is_debug_info_set, is_debug_or_non_semantic_set
from .module import Module
from .nodes import Instruction, Symbol
from .pointers import TYPED_ACCESS_CHAIN_OPS, iter_access_chain_steps
from .sections import LINE_OPS, TERMINATOR_OPS
from .spans import TokenSpan, UnresolvedDiagnostic

_MAX_TEXT_LENGTH = 200
_DEBUG_MARKERS = ("DebugLine", "DebugNoLine")
_LINE_DIRECTIVE = re.compile(r'\s*#\s*line\s+(?P<number>\d{1,9})\b(?:\s*"(?P<file>[^"]*)")?')


class SourceFile(NamedTuple):
    name: str
    language: str
    """The SourceLanguage of its OpSource, or an empty string."""
    lines: dict[int, str]
    """The embedded text, by zero-based line. Empty if the module does not embed it."""


class LineTable:
    """Looks up the source locations of instructions. It caches its results, so discard it after an edit."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._markers: dict[Instruction, Instruction | None] = {}
        self._first_uses: dict[Instruction, Instruction | None] = {}
        self._files: dict[Symbol, SourceFile] = {}
        imports = (inst.result for inst in module.find_by_opcode(Op.ExtInstImport) if inst.result)
        self.has_markers = bool(module.count_by_opcode(Op.Line)) or any(
            is_debug_info_set(symbol.info.imported_set) for symbol in imports
        )
        """False if no instruction can have a location."""

    def find_location(self, inst: Instruction) -> SourceLocation | None:
        if position := self._find_position(inst):
            file, line, column = position
            return SourceLocation(file.name, line, column, file.lines.get(line, "").strip()[:_MAX_TEXT_LENGTH])
        return None

    def find_file(self, inst: Instruction) -> SourceFile | None:
        position = self._find_position(inst)
        return position[0] if position else None

    def find_first_use(self, inst: Instruction) -> Instruction | None:
        """Return the first instruction in a function that has a location and depends on the declaration `inst`."""
        if inst not in self._first_uses:
            uses = _iter_uses(inst) if self.has_markers else ()
            self._first_uses[inst] = next(filter(self._find_position, uses), None)
        return self._first_uses[inst]

    def _find_position(self, inst: Instruction) -> tuple[SourceFile, int, int] | None:
        marker = self._find_marker(inst) if self.has_markers else None
        match marker.operands if marker and not marker.template.is_malformed else None:
            case [Symbol() as file_id, int(line), int(column)]:
                pass
            case [_, _, Symbol() as file_id, Symbol() as line_start, _, Symbol() as column_start, _]:
                line, column = line_start.info.value or 0, column_start.info.value or 0
            case _:
                return None
        if file_id not in self._files:
            self._files[file_id] = _read_source_file(self._module, file_id)
        # Compilers count from 1, and write 0 for an unknown line or column.
        return (self._files[file_id], line - 1, max(0, column - 1)) if line > 0 else None

    def _find_marker(self, inst: Instruction) -> Instruction | None:
        instructions = self._module.instructions
        visited: list[Instruction] = []
        marker = None
        for index in range(self._module.source.get_index(inst), -1, -1):
            other = instructions[index]
            if _is_marker(other):
                marker = other
                break
            # Compilers do not end a declaration's marker, so it is taken to cover only that declaration.
            if visited and (not other.function or other.op in TERMINATOR_OPS or other.op == Op.FunctionEnd):
                break
            if other in self._markers:
                marker = self._markers[other]
                break
            visited.append(other)
        self._markers |= dict.fromkeys(visited, marker)
        return marker


def add_source_locations(diagnostics: Iterable[UnresolvedDiagnostic], module: Module) -> list[UnresolvedDiagnostic]:
    """Give each error and warning the location of its instruction, or of the first use of its declaration.

    The location is also the first related location, which every editor and output format shows.
    """
    table = LineTable(module)
    return [_add_source_location(diagnostic, table) for diagnostic in diagnostics]


def _add_source_location(diagnostic: UnresolvedDiagnostic, table: LineTable) -> UnresolvedDiagnostic:
    inst = diagnostic.span.instruction
    # A compiler does not write malformed instructions.
    if not table.has_markers or inst is None or inst.template.is_malformed or diagnostic.code.severity == "hint":
        return diagnostic
    related_instructions = (span.instruction for span, _ in diagnostic.related)
    related_uses = (other for other in related_instructions if other and other.function and table.find_file(other))
    use = None if inst.function else min(related_uses, default=None) or table.find_first_use(inst)
    if (location := table.find_location(use or inst)) is None:
        return diagnostic
    label = f"{'first used at' if use else 'compiled from'} {location}"
    related = (TokenSpan(use) if use else diagnostic.span, f"{label}: {location.text}" if location.text else label)
    return diagnostic._replace(related=(related, *diagnostic.related), source_location=location)


def _get_debug_opcode(inst: Instruction | None) -> str | None:
    """Return the name of `inst` in a debug instruction set, or None for any other instruction."""
    if inst is None or inst.op != Op.ExtInst or inst.template.is_malformed or not inst.template.extended:
        return None
    set_id = inst.operands[0]
    is_debug = isinstance(set_id, Symbol) and is_debug_or_non_semantic_set(set_id.info.imported_set)
    return inst.template.extended.name if is_debug else None


def _is_marker(inst: Instruction) -> bool:
    return inst.op in LINE_OPS or _get_debug_opcode(inst) in _DEBUG_MARKERS


def _iter_uses(declaration: Instruction) -> Iterator[Instruction]:
    """Yield the instructions in functions that use `declaration`, then those that use a declaration that does, etc.

    Direct uses come first, since an access to another member of a struct is not a use of a member's type.
    """
    # A decoration stands for its target.
    visited = layer = {declaration.result} if declaration.result else set(declaration.ids[:1])
    while layer:
        users = {user for symbol in layer for user in symbol.occurrences}
        users = {user for user in users if not _is_marker(user) and not _get_debug_opcode(user)}
        yield from sorted(user for user in users if user.function and not _accesses_other_member(user, declaration))
        layer = {user.result for user in users if user.result and not user.function} - visited
        visited |= layer


def _accesses_other_member(use: Instruction, declaration: Instruction) -> bool:
    """Whether `declaration` decorates one member of a struct, and `use` is an access chain to another."""
    if declaration.op != Op.MemberDecorate or use.op not in TYPED_ACCESS_CHAIN_OPS or use.template.is_malformed:
        return False
    struct, member, *_ = declaration.operands
    return any(step.composite.symbol is struct and step.value != member for step in iter_access_chain_steps(use))


def _get_string(symbol: object) -> str:
    inst = symbol.definition if isinstance(symbol, Symbol) else None
    is_string = inst and inst.op == Op.String and not inst.template.is_malformed
    return str(inst.operands[0]) if inst and is_string and inst.operands else ""


def _read_source_file(module: Module, file_id: Symbol) -> SourceFile:
    name_id, fragments = file_id, []
    if (source := file_id.definition) and _get_debug_opcode(source) == "DebugSource" and len(source.ids) > 3:
        name_id, *text_ids = source.operands[2:]
        following = module.get_neighbor(source, 1)
        while following and _get_debug_opcode(following) == "DebugSourceContinued":
            text_ids += following.operands[2:]
            following = module.get_neighbor(following, 1)
        fragments = list(map(_get_string, text_ids))
    language, source_fragments = _find_op_source(module, name_id)
    name = _get_string(name_id) or file_id.name
    return SourceFile(name, language, _index_lines(name, tuple(fragments or source_fragments)))


def _find_op_source(module: Module, name_id: Symbol) -> tuple[str, list[str]]:
    """Return the language and the fragments of text of the OpSource that names the OpString `name_id`."""
    sources = [inst for inst in module.find_by_opcode(Op.Source, Op.SourceContinued) if not inst.template.is_malformed]
    for index, source in enumerate(sources):
        if source.op == Op.Source and source.ids == [name_id] and len(source.operands) == 4:
            continuations = takewhile(lambda inst: inst.op == Op.SourceContinued, sources[index + 1 :])
            return source.operands[0], [source.operands[3], *(text for inst in continuations for text in inst.operands)]
    return "", []


@lru_cache(16)
def _index_lines(file_name: str, fragments: tuple[str, ...]) -> dict[int, str]:
    """This follows `#line`, which glslang writes after the comments that it prepends."""
    lines = {}
    line_index, current_file = 0, file_name
    for line in split_lines("".join(fragments)) if fragments else ():
        if directive := _LINE_DIRECTIVE.match(line):
            line_index, current_file = int(directive["number"]) - 1, directive["file"] or current_file
            continue
        if current_file == file_name:
            lines[line_index] = line.rstrip("\r\n")
        line_index += 1
    return lines
