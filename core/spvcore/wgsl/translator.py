"""The translator's entry point."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from ..model import Changes, Instruction, Module, Symbol, UnresolvedDiagnostic
from ..model.spans import RangeResolver
from ..support.cancellation import CancellationCheck, Cancelled, is_never_cancelled
from ..syntax.buffer import Encoding
from .errors import RECOVERABLE_ERRORS
from .interface import LinkedProgram
from .link import TranslatedUnits, link_program, reject_unsupported_stages
from .preview import find_id_name, preview_instruction
from .query import QueryDatabase, ResultCache
from .translation import SourceMap, Translation, TranslationBuilder


class Translator:
    """Translates a module to WGSL, whole or an instruction at a time, and reuses what its edits leave unchanged.

    Call its methods only while the module is up to date. The module need not be valid.
    """

    def __init__(self, module: Module, is_valid: Callable[[], bool]) -> None:
        """`is_valid` returns whether `module` is known to be valid, which makes a failure an internal error."""
        self._module = module
        self._database = QueryDatabase(module, is_valid)
        self._link_cache = ResultCache()
        self._shared_builder = TranslationBuilder(module, self._database)
        self._program: LinkedProgram | None = None
        """Valid until the next edit."""
        self._units: TranslatedUnits | None = None
        """Those of `iter_steps`, until an edit or another request. Linking must share their request."""
        module.listeners.append(self._invalidate_program)

    def _invalidate_program(self, _: Changes) -> None:
        self._program = self._units = None

    def _begin_request(self, is_cancelled: CancellationCheck = is_never_cancelled) -> None:
        self._units = None
        self._database.begin_request(is_cancelled)

    def _begin_translation(self, is_cancelled: CancellationCheck) -> TranslatedUnits:
        self._begin_request(is_cancelled)
        self._units = TranslatedUnits(self._database)
        return self._units

    def _get_program(self, is_cancelled: CancellationCheck) -> LinkedProgram:
        self._database.is_cancelled = is_cancelled
        try:
            self._program = self._program or self._link_program(is_cancelled)
        except RECOVERABLE_ERRORS as failure:
            self._program = LinkedProgram([self._database.describe_failure(failure).to_diagnostic()])
        return self._program

    def _link_program(self, is_cancelled: CancellationCheck) -> LinkedProgram:
        units = self._units
        if not (units and units.is_complete):
            units = self._begin_translation(is_cancelled)
            for _ in units.iter_steps():
                pass
        return link_program(self._database, units, self._link_cache)

    def translate(
        self, encoding: Encoding = "utf-16", is_cancelled: CancellationCheck = is_never_cancelled
    ) -> Translation:
        """Translate all that can be. What cannot has a comment in the code, and an error among the diagnostics.

        Raises Cancelled once `is_cancelled` returns true.
        """
        translation, resolver = self.generate_code(is_cancelled), RangeResolver(self._module.source, encoding)
        return translation._replace(diagnostics=list(map(resolver.resolve_diagnostic, self.get_diagnostics())))

    def generate_code(self, is_cancelled: CancellationCheck, is_read_only: bool = False) -> Translation:
        """Like `translate`, without the diagnostics.

        With `is_read_only`, the result shares its unchanged parts with earlier ones, and must not be modified.
        """
        builder = self._shared_builder if is_read_only else TranslationBuilder(self._module, self._database)
        return builder.build_translation(self._get_program(is_cancelled))

    def generate_text(self, is_cancelled: CancellationCheck) -> tuple[str, SourceMap]:
        """Return only the code and the source map of a read-only `generate_code`."""
        return self._shared_builder.build_code(self._get_program(is_cancelled))

    def iter_steps(self, is_cancelled: CancellationCheck = is_never_cancelled) -> Iterator[None]:
        """Do most of the work of `translate` and `get_diagnostics`, a function at a time. Abandon it after an edit.

        While `is_cancelled` returns true it only yields, so that the caller can apply the edit.
        """
        while not self._program:
            with suppress(Cancelled):
                units = self._begin_translation(is_cancelled)
                update_count = self._database.update_count
                for _ in units.iter_steps():
                    # A step costs the caller more than a function that is up to date.
                    if update_count == self._database.update_count:
                        continue
                    yield
                    update_count = self._database.update_count
                    # A request between steps may have replaced it.
                    self._database.is_cancelled = is_cancelled
                return
            yield

    def get_diagnostics(self) -> Sequence[UnresolvedDiagnostic]:
        """Return the errors, warnings and hints of `translate`."""
        return self._get_program(is_never_cancelled).diagnostics

    def check_stages(self) -> Sequence[UnresolvedDiagnostic]:
        """Return the errors of `translate` if WGSL has none of the module's stages. This translates nothing."""
        self._begin_request()
        return reject_unsupported_stages(self._database)

    def preview_instruction(self, inst: Instruction) -> str | None:
        """Return the statement, declaration, type or function that `inst` becomes."""
        return self._preview_selected(inst, is_summary=False)

    def summarize_instruction(self, inst: Instruction) -> str | None:
        """Return the preview of `inst` on one line."""
        return self._preview_selected(inst, is_summary=True)

    def _preview_selected(self, inst: Instruction, is_summary: bool) -> str | None:
        self._begin_request()
        if self._database.entry_point_filter.is_hidden(inst):
            return None
        return preview_instruction(self._database, inst, is_summary)

    def get_name(self, symbol: Symbol) -> str | None:
        """Return None for an id that has no name in WGSL, such as a label or a scalar type."""
        self._begin_request()
        try:
            return find_id_name(self._database, symbol)
        except RECOVERABLE_ERRORS as failure:
            # This logs the failure if it is an internal error.
            self._database.describe_failure(failure)
            return None
