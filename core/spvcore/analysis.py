"""The analysis of one document: its model, validator and translator. The server, the CLI and the library share it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import filterfalse

from . import binary
from .binary.locations import add_binary_locations
from .config.options import Options
from .diagnostic_filter import SYNTAX_CODES, DiagnosticFilter
from .diagnostic_merging import is_translation_blocker, is_validity_warning, merge_translator_diagnostics
from .grammar import Op
from .grammar.names import Decoration
from .model import Module, UnresolvedDiagnostic
from .model.line_info import add_source_locations
from .model.spans import RangeResolver, iter_syntax_diagnostics
from .support import limits
from .support.cancellation import CancellationCheck, is_never_cancelled
from .support.diagnostics import Diagnostic, Error, Position
from .syntax.buffer import Encoding
from .validation import Validator
from .validation.postprocessing.deduplication import deduplicate_diagnostics
from .validation.postprocessing.suggestions import add_suggestions
lazy from .binary.loader import load_binary
lazy from .wgsl import Translation, Translator

_BATCH_STEP_SIZE = 2000


class Analysis:
    def __init__(self, text: str = "", options: Options | None = None, fallback: Options | None = None) -> None:
        """`options` take precedence over the settings in `text`, and those over `fallback`."""
        self.module = Module(text, options, fallback)
        self.validator = Validator(self.module)
        self._explicit_target = options.target_env if options else None
        self.source_binary: bytes | None = None
        """The binary whose disassembly the text is, for the id numbers and byte offsets in diagnostics."""

    @cached_property
    def translator(self) -> Translator:
        return Translator(self.module, self._is_known_valid)

    @property
    def input_error(self) -> Error | None:
        """The error that prevents any analysis, such as the size limit. The text can still be edited."""
        buffer = self.module.source.buffer
        prefix = "".join(line[:4] for line in buffer.lines[:4])
        return limits.find_input_error(buffer.size, prefix) or limits.find_color_code_error(buffer.lines)

    @property
    def is_up_to_date(self) -> bool:
        return self.module.is_up_to_date and not self.validator.pending_count

    def edit(self, start: Position, end: Position, text: str, encoding: Encoding = "utf-32") -> None:
        """Replace the range from `start` to `end` with `text`. Positions are clamped to the line and the document."""
        buffer = self.module.source.buffer
        start, end = sorted((buffer.decode_position(start, encoding), buffer.decode_position(end, encoding)))
        self.source_binary = None
        self.module.apply_edit(start, end, text)

    def iter_steps(self, is_cancelled: CancellationCheck = is_never_cancelled) -> Iterator[None]:
        """Run the pending work in steps of about a millisecond. Discard the iterator after an edit.

        Translating a function is one step of unbounded length; it is aborted and retried while `is_cancelled` holds.
        """
        if self.input_error:
            return
        while not self.is_up_to_date:
            if self.module.is_up_to_date:
                self.validator.run_step()
            else:
                self.module.run_step()
            yield
        if self._should_check_wgsl(self.validator.diagnostics):
            yield from self.translator.iter_steps(is_cancelled)

    def iter_translation_steps(self, is_cancelled: CancellationCheck = is_never_cancelled) -> Iterator[None]:
        """Run `iter_steps`, and then the steps of the translation that `to_wgsl` needs."""
        yield from self.iter_steps(is_cancelled)
        yield from self.translator.iter_steps(is_cancelled)

    def run_pending_updates(self) -> Analysis:
        """Bring the model and the validator up to date. Raise `input_error` if there is one."""
        if error := self.input_error:
            raise error
        self.module.run_pending_updates()
        while self.validator.pending_count:
            self.validator.run_step(_BATCH_STEP_SIZE)
        return self

    def collect_diagnostics(self) -> list[UnresolvedDiagnostic]:
        """Return the unsuppressed diagnostics in text order, with the translator's if the target is WebGPU."""
        diagnostics = self.run_pending_updates()._deduplicate_validator_diagnostics()
        if self._should_check_wgsl(diagnostics):
            merged = self._add_translator_diagnostics(diagnostics)
            diagnostics = [diagnostic for diagnostic in merged if diagnostic.code.severity != "hint"]
        return DiagnosticFilter(self.module).filter_and_verify(diagnostics)

    def collect_early_diagnostics(self) -> list[UnresolvedDiagnostic]:
        """Return the unsuppressed diagnostics that the validator has found so far, without running pending work."""
        return [*filterfalse(DiagnosticFilter(self.module).is_suppressed, self._deduplicate_validator_diagnostics())]

    def resolve_diagnostics(
        self, diagnostics: list[UnresolvedDiagnostic], encoding: Encoding = "utf-16"
    ) -> list[Diagnostic]:
        """Return the diagnostics of settings comments, followed by `diagnostics` with ranges in `encoding`.

        Suppressed warnings and hints are dropped. Errors are not, since they still prevent a translation.
        """
        resolver = RangeResolver(self.module.source, encoding)
        suppressions = DiagnosticFilter(self.module)
        diagnostics = [
            diagnostic
            for diagnostic in diagnostics
            if diagnostic.code.severity == "error" or not suppressions.is_suppressed(diagnostic)
        ]
        comment_diagnostics = [
            diagnostic
            for diagnostic in resolver.resolve_directive_errors(self.module.directives)
            if diagnostic.severity == "error" or diagnostic.code not in suppressions.ignored_code_names
        ]
        diagnostics = add_source_locations(add_suggestions(diagnostics, self.module), self.module)
        diagnostics = add_binary_locations(diagnostics, self.module, self.source_binary)
        return [*comment_diagnostics, *map(resolver.resolve_diagnostic, diagnostics)]

    def diagnostics(self, encoding: Encoding = "utf-16") -> list[Diagnostic]:
        """Return every error and warning, with ranges in `encoding`."""
        error = self.input_error
        return [*error.diagnostics] if error else self.resolve_diagnostics(self.collect_diagnostics(), encoding)

    def get_syntax_warnings(self) -> list[Diagnostic]:
        """Return the diagnostics of settings comments, and the parser's warnings. This runs no validation rule."""
        instructions = [inst for inst in self.module.run_pending_updates().instructions if inst.template.diagnostics]
        diagnostics = [diagnostic for inst in instructions for diagnostic in iter_syntax_diagnostics(inst)]
        return self.resolve_diagnostics(
            [diagnostic for diagnostic in diagnostics if diagnostic.code.severity == "warning"]
        )

    def collect_spec_ids(self) -> set[int]:
        """Return the SpecIds of the module's specialization constants."""
        module = self.run_pending_updates().module
        constants = module.find_by_opcode(Op.SpecConstant, Op.SpecConstantTrue, Op.SpecConstantFalse)
        spec_ids = {inst.result.decorations.get_value(Decoration.SpecId) for inst in constants if inst.result}
        return spec_ids - {None}

    def assemble(self) -> bytes:
        """Return the binary module, even if it is invalid. Raise Error if the text cannot be encoded.

        As in spirv-as, a target environment in `options` sets the version.
        """
        if error := self.input_error:
            raise error
        target = self._explicit_target
        version = target.spirv_version if target and not target.is_webgpu else None
        return binary.assemble(self.module.run_pending_updates(), version)

    def to_wgsl(
        self,
        partial: bool = False,
        encoding: Encoding = "utf-16",
        is_cancelled: CancellationCheck = is_never_cancelled,
        *,
        is_read_only: bool = False,
    ) -> Translation:
        """Return the WGSL translation. Raise Error if the module is invalid or uses something unsupported.

        With `partial`, those errors are in the translation's diagnostics instead. With `is_read_only`, the result
        shares its unchanged parts with earlier ones, which is faster after an edit, and must not be modified.
        """
        unresolved = deduplicate_diagnostics(self.run_pending_updates().validator.diagnostics, self.module)
        unresolved = [
            diagnostic
            for diagnostic in unresolved
            if diagnostic.code.severity != "error" or is_translation_blocker(diagnostic, self.module.settings)
        ]
        if not partial:
            _raise_errors(self.resolve_diagnostics(unresolved, encoding))
            if stage_errors := self.translator.check_stages():
                merged = merge_translator_diagnostics(unresolved, stage_errors, self.module.settings)
                _raise_errors(self.resolve_diagnostics(merged, encoding))
        translation = self.translator.generate_code(is_cancelled, is_read_only)
        diagnostics = self.resolve_diagnostics(self._add_translator_diagnostics(unresolved), encoding)
        if not partial:
            _raise_errors(diagnostics)
        return translation._replace(diagnostics=diagnostics)

    def _deduplicate_validator_diagnostics(self) -> list[UnresolvedDiagnostic]:
        diagnostics = self.validator.diagnostics
        if self.module.settings.options.syntax_only:
            # Before deduplication, which could merge a syntax error into another diagnostic.
            diagnostics = [diagnostic for diagnostic in diagnostics if diagnostic.code in SYNTAX_CODES]
        return deduplicate_diagnostics(diagnostics, self.module)

    def _add_translator_diagnostics(self, diagnostics: list[UnresolvedDiagnostic]) -> list[UnresolvedDiagnostic]:
        return merge_translator_diagnostics(diagnostics, self.translator.get_diagnostics(), self.module.settings)

    def _is_known_valid(self) -> bool:
        return self.is_up_to_date and not any(
            is_translation_blocker(diagnostic, self.module.settings) or is_validity_warning(diagnostic)
            for diagnostic in self.validator.diagnostics
        )

    def _should_check_wgsl(self, diagnostics: Iterable[UnresolvedDiagnostic]) -> bool:
        settings = self.module.settings
        if not settings.env.is_webgpu or settings.options.syntax_only:
            return False
        return not any(is_translation_blocker(diagnostic, settings) for diagnostic in diagnostics)


def validate_binary(data: bytes, options: Options, fallback: Options) -> Analysis | None:
    """Return an analysis of the binary `data` if the validator has nothing to report, and otherwise None.

    The analysis has no text, so it serves only for the module's settings and model. A diagnostic needs the names and
    lines of a disassembly, and so does the translation for a WebGPU target.
    """
    effective_options = options.with_defaults(fallback)
    if effective_options.target_env and effective_options.target_env.is_webgpu:
        return None
    analysis = Analysis("", options, fallback)
    reader = binary.BinaryReader(data)
    if reader.find_error(effective_options.max_id_bound) or not load_binary(reader, analysis.module):
        return None
    return None if any(analysis.run_pending_updates().validator.diagnostics) else analysis


def _raise_errors(diagnostics: list[Diagnostic]) -> None:
    if errors := [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]:
        raise Error(errors)
