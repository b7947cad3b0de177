"""One region of an open file, whose `Document` is created on first use."""

from collections.abc import Iterator

from ..config.options import Options
from ..diagnostic_filter import SYNTAX_CODES
from ..embedding import HostFormat
from ..embedding.checking import check_region
from ..embedding.regions import PositionMap, Region, RegionKind, map_diagnostic
from ..model.settings import BAD_SETTING
from ..support.cancellation import CancellationCheck
from ..support.diagnostics import Diagnostic, Position, Range
from ..syntax.buffer import Encoding
from .diagnostics import DiagnosticReport, get_diagnostic_report
from .document import Document

_NON_VALIDATION_CODE_NAMES = frozenset(code.name for code in (*SYNTAX_CODES, BAD_SETTING))


class RegionDocument:
    def __init__(
        self, host_format: HostFormat, region: Region, text: str, encoding: Encoding, is_disassembly: bool
    ) -> None:
        self.positions = PositionMap()
        self.report: DiagnosticReport | None = None
        """The result of the last complete analysis, relative to the region."""
        self._host_format = host_format
        self._region = region
        self._text = text
        """Unused once `_content` exists."""
        self._encoding: Encoding = encoding
        self._is_disassembly = is_disassembly
        self._file_options = Options()
        self._content: Document | None = None

    @property
    def content(self) -> Document:
        """Only for a region that `is_assembly`."""
        if self._content is None:
            self._content = Document(self._text, self._encoding, is_disassembly=self._is_disassembly)
            self._content.is_embedded = self._host_format.is_host
            self._content.get_origin = lambda: self.positions.origin
            self._text = ""
            self._configure_content()
        return self._content

    @property
    def loaded_content(self) -> Document | None:
        return self._content

    @property
    def is_assembly(self) -> bool:
        """False for a binary or an error, which have only diagnostics."""
        return self._region.kind in (RegionKind.MODULE, RegionKind.FRAGMENT)

    @property
    def is_module(self) -> bool:
        return self._region.kind is RegionKind.MODULE

    @property
    def is_up_to_date(self) -> bool:
        return self._content is not None and self._content.is_up_to_date

    def set_file_options(self, options: Options) -> None:
        """Set the options that apply where neither the region nor its host specifies any."""
        self._file_options = options
        self._configure_content()

    def set_region(self, region: Region) -> bool:
        """Apply the kind and settings of `region`. Return whether they changed."""
        old, new = (entry._replace(start=0, stop=0, restart_offset=None) for entry in (self._region, region))
        if old != new:
            self._region = region
            if self._content and not self.is_assembly:
                self._text, self._content = self._content.text, None
            self._configure_content()
        return old != new

    def replace_text(self, text: str) -> None:
        if self._content:
            self._content.apply_edit(None, text)
        else:
            self._text = text

    def iter_steps(self, is_cancelled: CancellationCheck) -> Iterator[None]:
        """Run the pending analysis in steps, and then set `report`. Abandon the iterator after an edit."""
        if self.is_assembly:
            yield from self.content.iter_steps(is_cancelled)
            self.report = get_diagnostic_report(self.content)
        else:
            checked = check_region(self._region, self._text, True, None, self._default_options, self._encoding)
            self.report = DiagnosticReport(checked.diagnostics)

    def map_diagnostic(self, diagnostic: Diagnostic) -> Diagnostic:
        """Return `diagnostic` as the editor shows it: at the host's positions, and with the host's severity."""
        if self.is_demoted(diagnostic):
            diagnostic = diagnostic._replace(severity="warning")
        is_at_start = self.positions.origin == Position(0, 0)
        return diagnostic if is_at_start else map_diagnostic(diagnostic, self.positions.map_range_to_host)

    def is_demoted(self, diagnostic: Diagnostic) -> bool:
        """Whether `diagnostic` is an error that is shown as a warning, because a test may have it on purpose."""
        is_candidate = self._host_format.has_negative_tests and diagnostic.severity == "error"
        return is_candidate and diagnostic.code not in _NON_VALIDATION_CODE_NAMES

    def apply_edit(self, host_span: Range, text: str) -> None:
        self.content.apply_edit(self.positions.map_range_to_region(host_span), text)

    @property
    def _default_options(self) -> Options:
        return self._region.options.with_defaults(self._file_options)

    def _configure_content(self) -> None:
        if self._content:
            self._content.is_fragment = not self.is_module
            self._content.set_default_options(self._default_options, self._region.assembler_target)
