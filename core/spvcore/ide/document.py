"""The document that every editor feature takes, and the conventions that the features share."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, takewhile
from typing import Any, NamedTuple, cast

from ..analysis import Analysis
from ..config.environments import Environment
from ..config.options import Options
from ..embedding.checking import collect_embedded_diagnostics
from ..model import Instruction, Module, Symbol, UnresolvedDiagnostic
from ..support.cancellation import CancellationCheck
from ..support.diagnostics import Error, Position, Range
from ..syntax.buffer import Encoding
from ..validation.unused_ids import UnusedIdTracker
from .common.edits import TextEdit
from .common.hazards import HazardIndex

type Stream[Item] = Iterator[Item | None]
"""A result that is computed lazily. None is a point at which the caller can pause. An edit invalidates a stream."""

_PRIORITY_RADIUS = 100


class OperationRejected(Exception):
    """The operation does not apply to the document. The message is for the user."""


class Cursor(NamedTuple):
    instruction: Instruction
    token_index: int | None
    """None between or after the instruction's tokens."""

    @property
    def symbol(self) -> Symbol | None:
        """The id under the cursor, even in a malformed instruction."""
        return None if self.token_index is None else dict(self.instruction.get_id_tokens()).get(self.token_index)


class Document:
    """The text of one module, with its analysis and the features' caches.

    Positions that enter or leave this package are in the code units of `encoding`. Inside it they are in code points;
    the `decode_` and `encode_` methods convert.
    """

    def __init__(self, text: str, encoding: Encoding = "utf-16", *, is_disassembly: bool = False) -> None:
        self.encoding: Encoding = encoding
        self.last_edited_line = 0
        self.is_embedded = False
        """Whether the text is part of a host file, whose program may choose the SPIR-V version."""
        self.has_binary_encoding = True
        """False for a listing of a comparison, whose id numbers and offsets are those of neither module."""
        self.is_fragment = False
        """Whether the text is only part of a module, so that it is neither validated nor translated."""
        self.get_origin: Callable[[], Position] = lambda: Position(0, 0)
        """Returns the position of the text in its file. Only messages and semantic tokens are relative to the file."""
        self._default_options = Options()
        self._linked_module: str | bytes | None = None
        self.analysis = Analysis(text)
        self.module = self.analysis.module
        if is_disassembly:
            self.module.mark_as_disassembly()
        self.unused_ids = UnusedIdTracker(self.module)
        self._caches: dict[object, Any] = {}

    @property
    def text(self) -> str:
        return self.module.source.buffer.text

    @property
    def character_count(self) -> int:
        return self.module.source.buffer.size

    @property
    def line_count(self) -> int:
        return len(self.module.source.buffer.lines)

    @property
    def is_up_to_date(self) -> bool:
        """Whether the module reflects every edit. Validation may still be pending."""
        return self.module.is_up_to_date

    @property
    def is_consistent(self) -> bool:
        """Whether the features at a cursor can return partial results, although updates may be pending."""
        return self.module.is_consistent

    @property
    def input_error(self) -> Error | None:
        """The reason why the text is not analyzed at all, such as its size."""
        return self.analysis.input_error

    @cached_property
    def hazards(self) -> HazardIndex:
        return HazardIndex(self.module, self.get_line_label)

    @property
    def can_translate(self) -> bool:
        """Whether results that depend on the whole module, such as WGSL and id numbers, are available."""
        return self.is_up_to_date and not self.is_fragment

    @property
    def linked_file_name(self) -> str | None:
        """The value of `--link-with`. The engine reads no files, so the caller passes it to `set_linked_module`."""
        return self.module.settings.options.link_with

    def apply_edit(self, span: Range | None, text: str) -> None:
        """Replace `span`, or the whole text if `span` is None."""
        if span is None:
            span = Range(Position(0, 0), Position(self.line_count, 0))
        else:
            self.last_edited_line = span.start.line
        self.analysis.edit(span.start, span.end, text, self.encoding)

    def set_default_options(self, options: Options, assembler_target: Environment | None = None) -> None:
        """Set the options that apply where the text's own settings comments specify none."""
        self._default_options = options
        self.module.directives.assembler_target = assembler_target
        self._apply_options()

    def set_linked_module(self, content: str | bytes | None) -> bool:
        """Set the content of the file that `linked_file_name` names. Return whether it changed."""
        is_changed = content != self._linked_module
        if is_changed:
            self._linked_module = content
            self._apply_options()
        return is_changed

    def _apply_options(self) -> None:
        linked = Options() if self._linked_module is None else Options(linked_module=self._linked_module)
        self.module.set_options(None, linked.with_defaults(self._default_options))

    def collect_diagnostics(self) -> list[UnresolvedDiagnostic]:
        if self.is_embedded:
            return collect_embedded_diagnostics(self.analysis, self.is_fragment)
        return self.analysis.collect_diagnostics()

    def get_line_label(self, line: int) -> str:
        """Return how a message refers to the zero-based `line` of the text."""
        return f"line {self.get_origin().line + line + 1}"

    def iter_steps(self, is_cancelled: CancellationCheck) -> Iterator[None]:
        """Run the pending analysis in steps of about a millisecond. Abandon the iterator after an edit."""
        return chain(self.iter_validation_steps(is_cancelled), () if self.is_fragment else self.unused_ids.iter_steps())

    def iter_validation_steps(self, is_cancelled: CancellationCheck) -> Iterator[None]:
        """Like `iter_steps`, but without the search for unused ids."""
        steps = self.analysis.iter_steps(is_cancelled)
        return takewhile(lambda _: not self.is_up_to_date, steps) if self.is_fragment else steps

    def prioritize_last_edit(self) -> None:
        """Validate the instructions around the last edit, and their functions' headers, before any others."""
        index = self.module.source.get_index_at_line(self.last_edited_line)
        nearby = self.module.instructions[max(0, index - _PRIORITY_RADIUS) : index + _PRIORITY_RADIUS]
        headers = {inst.function.header for inst in nearby if inst.function}
        self.analysis.validator.prioritize_instructions([*headers, *nearby])

    def get_cache[Cache](self, factory: Callable[[Module], Cache]) -> Cache:
        """Return a feature's state for this document, which `factory` creates on first use."""
        if factory not in self._caches:
            self._caches[factory] = factory(self.module)
        return cast(Cache, self._caches[factory])

    def find_cursor(self, position: Position) -> Cursor | None:
        location = self.module.source.find_instruction_at(self.decode_position(position))
        return Cursor(*location) if location else None

    def find_symbol(self, position: Position) -> Symbol | None:
        cursor = self.find_cursor(position)
        return cursor.symbol if cursor else None

    def decode_position(self, position: Position) -> Position:
        """Convert `position` to code points, and clamp it to the text."""
        return self.module.source.buffer.decode_position(position, self.encoding)

    def decode_lines(self, span: Range) -> range:
        """Return the numbers of the lines that `span` touches, clamped to the text."""
        return range(self.decode_position(span.start).line, self.decode_position(span.end).line + 1)

    def encode_position(self, position: Position) -> Position:
        return self.module.source.buffer.encode_position(position, self.encoding)

    def encode_range(self, span: Range) -> Range:
        encode = self.module.source.buffer.encode_position
        return Range(encode(span.start, self.encoding), encode(span.end, self.encoding))

    def encode_edit(self, edit: TextEdit) -> TextEdit:
        return TextEdit(self.encode_range(edit.range), edit.text)

    def encode_edits(self, edits: Iterable[TextEdit]) -> list[TextEdit]:
        return [self.encode_edit(edit) for edit in edits]
