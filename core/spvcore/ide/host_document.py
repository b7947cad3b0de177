"""An open file of any format, as a `RegionDocument` for each of its regions.

A *plain* file is assembly with one module. Its text is stored only in its `Document`, and its edits are not scanned.
"""

from collections.abc import Iterator
from math import inf

from ..config.options import Options
from ..embedding import find_format
from ..embedding.formats.assembly import HEADER, find_prologue_stop
from ..embedding.index import IndexEntry, RegionIndex, Rescan
from ..embedding.regions import PositionMap, Region, RegionKind, count_line_breaks
from ..embedding.registry import SIGNATURE_LINE_COUNT
from ..support.cancellation import CancellationCheck
from ..support.diagnostics import Position, Range
from ..syntax.buffer import Encoding
from .diagnostics import DiagnosticReport, get_early_errors
from .region_document import RegionDocument
from .report_merging import merge_reports


class HostDocument:
    """Positions are the host's, in the code units of `encoding`."""

    def __init__(
        self,
        name: str,
        text: str,
        encoding: Encoding = "utf-16",
        *,
        language_id: str = "",
        is_disassembly: bool = False,
    ) -> None:
        self.revision = 0
        """Increases with each edit, change of options or reset."""
        self._name = name
        self._language_id = language_id
        self._encoding: Encoding = encoding
        self._is_disassembly = is_disassembly
        self._options = Options()
        self._last_edited_line = 0
        self._load_text(text)

    def _load_text(self, text: str, first_region: RegionDocument | None = None) -> None:
        """`first_region` is reused if the file is still assembly."""
        self.revision += 1
        self._format = find_format(self._name, text, self._language_id)
        self._index: RegionIndex | None = None
        self._last_header_line: float = -1
        self._documents: dict[IndexEntry, RegionDocument] = {}
        self._pending: dict[RegionDocument, None] = {}
        """The regions that need analysis, as an ordered set whose last one is analyzed first."""
        if self._format.is_host or len([*self._format.iter_regions(text, 0)]) > 1:
            self._index = RegionIndex(self._format, text, self._encoding)
            entries = self._index.entries
        else:
            entries = [IndexEntry(Region(0, len(text), RegionKind.MODULE), 0)]
            self._last_header_line = _find_last_header_line(text)
        for entry in reversed(entries):
            if first_region and entry is entries[0] and not self._format.is_host:
                if (region_text := entry.region.get_text(text)) != first_region.content.text:
                    first_region.replace_text(region_text)
                first_region.set_region(entry.region)
                self._documents[entry] = first_region
                self._pending[first_region] = None
            else:
                self._add_document(entry, text)
        self._entries = entries

    @property
    def text(self) -> str:
        return self._index.text if self._index else self._plain_region.content.text

    @property
    def character_count(self) -> int:
        return len(self._index.text) if self._index else self._plain_region.content.character_count

    @property
    def is_plain(self) -> bool:
        return self._index is None

    @property
    def is_host(self) -> bool:
        """False for assembly, even with several modules."""
        return self._format.is_host

    @property
    def region_count(self) -> int:
        return len(self._entries)

    @property
    def pending_region(self) -> RegionDocument | None:
        """The region that `iter_steps` analyzes next."""
        return next(reversed(self._pending), None)

    @property
    def _plain_region(self) -> RegionDocument:
        return self._documents[self._entries[0]]

    def find_regions(self, span: Range | None = None) -> list[RegionDocument]:
        """Return the regions with assembly that overlap `span`, or all of them, in text order."""
        entries = self._index.find_entries(span) if self._index and span else self._entries
        return [document for document in map(self._get_document, entries) if document.is_assembly]

    def list_loaded_regions(self) -> list[RegionDocument]:
        """Return the regions that have a `Document` already, in any order and with stale positions."""
        return [document for document in self._documents.values() if document.loaded_content]

    def find_nearest_module(self, line: int | None = None) -> RegionDocument | None:
        """Return the whole module at `line`, or else the nearest. The default is the line of the last edit."""
        if self._index is None:
            return self._plain_region
        line = self._last_edited_line if line is None else line
        modules = [entry for entry in self._entries if self._documents[entry].is_module]
        above = [entry for entry in modules if entry.first_line <= line][-1:]
        below = [entry for entry in modules if entry.first_line > line][:1]
        if above and below:
            region = above[0].region
            last_line = above[0].first_line + count_line_breaks(self._index.text, region.start, region.stop)
            return self._get_document((above if line - last_line <= below[0].first_line - line else below)[0])
        return next(map(self._get_document, above + below), None)

    def apply_edit(self, span: Range | None, text: str) -> None:
        """Replace `span`, or the whole text if `span` is None."""
        self.revision += 1
        if span:
            self._last_edited_line = span.start.line
        if self._index is None:
            self._edit_plain_file(span, text)
            return
        index = self._index
        span = Range(*sorted(span)) if span else Range(Position(0, 0), Position(len(index.buffer.lines), 0))
        rescan = index.apply_edit(span, text)
        self._update_documents(rescan, span, text)
        if self._has_format_changed(span, index.buffer.lines):
            self._load_text(index.text)
        elif not self.is_host and len(self._entries) == 1:
            self._load_text(index.text, self._get_document(self._entries[0]))

    def set_default_options(self, options: Options) -> None:
        """Set the options that apply where the text specifies none."""
        self.revision += 1
        self._options = options
        for entry in reversed(self._entries):
            self._documents[entry].set_file_options(options)
            self._pending[self._documents[entry]] = None

    def invalidate_region(self, region: RegionDocument) -> None:
        """Call this after reconfiguring the content of `region`."""
        self.revision += 1
        self._pending[region] = None

    def reset_analysis(self) -> None:
        """Discard everything but the text and options, to recover from an internal error."""
        self._load_text(self.text)

    def prioritize_region(self, region: RegionDocument) -> None:
        if region in self._pending:
            self._pending[region] = self._pending.pop(region)

    def iter_steps(self, is_cancelled: CancellationCheck) -> Iterator[None]:
        """Run the pending analysis in steps of about a millisecond. Abandon the iterator after an edit."""
        while region := self.pending_region:
            for _ in region.iter_steps(is_cancelled):
                yield
                if self.pending_region is not region:
                    break
            else:
                del self._pending[region]
                if self._pending:
                    yield

    def get_report(self) -> DiagnosticReport:
        """Return the diagnostics of a fully analyzed file."""
        return self._merge_reports({entry: self._documents[entry].report for entry in self._entries})

    def get_early_errors(self) -> DiagnosticReport | None:
        """Return the diagnostics so far, if only one region is pending and it has early errors. Otherwise None."""
        region = self.pending_region
        if len(self._pending) != 1 or not (region and region.is_up_to_date):
            return None
        early = get_early_errors(region.content)
        documents = self._documents.items()
        return early and self._merge_reports(
            {entry: early if document is region else document.report for entry, document in documents}
        )

    def _merge_reports(self, reports: dict[IndexEntry, DiagnosticReport | None]) -> DiagnosticReport:
        if self._index is None:
            return reports[self._entries[0]] or DiagnosticReport([])
        parts = [
            (self._get_document(entry), report) for entry, report in reports.items() if report and report.diagnostics
        ]
        return merge_reports(parts, self._last_edited_line)

    def _get_document(self, entry: IndexEntry) -> RegionDocument:
        """Every document leaves through here, so that an edit need not update the positions of all later ones."""
        document = self._documents[entry]
        if self._index:
            document.positions = PositionMap(self._index.get_origin(entry))
        return document

    def _add_document(self, entry: IndexEntry, host_text: str) -> None:
        region = entry.region
        text = region.get_text(host_text)
        document = RegionDocument(self._format, region, text, self._encoding, self._is_disassembly)
        document.set_file_options(self._options)
        self._documents[entry] = document
        self._pending[document] = None

    def _update_documents(self, rescan: Rescan, span: Range, new_text: str) -> None:
        assert self._index
        host_text = self._index.text
        for entry in rescan.old_texts.keys() - rescan.entries:
            self._pending.pop(self._documents.pop(entry), None)
        for entry in reversed(rescan.entries):
            region = entry.region
            old_text, text = rescan.old_texts.get(entry, ""), region.get_text(host_text)
            document = self._documents.get(entry)
            if document is None:
                self._add_document(entry, host_text)
                continue
            is_changed = document.set_region(region) or text != old_text
            if text != old_text:
                start, stop = rescan.start - region.start, rescan.stop - region.start
                is_inside = document.loaded_content and 0 <= start <= stop <= len(old_text)
                if is_inside and text == old_text[:start] + new_text + old_text[stop:]:
                    self._get_document(entry).apply_edit(span, new_text)
                else:
                    document.replace_text(text)
            if is_changed:
                self._pending[document] = None
                self.prioritize_region(document)

    def _edit_plain_file(self, span: Range | None, text: str) -> None:
        region = self._plain_region
        self._pending[region] = None
        region.content.apply_edit(span, text)
        if span:
            lines = region.content.module.source.buffer.lines
            first_line = min(span.start.line, span.end.line, len(lines) - 1)
            # Only an edit that writes a header, or one above a header, can start another module.
            edited_lines = lines[first_line : first_line + count_line_breaks(text, 0, len(text)) + 1]
            can_split = first_line <= self._last_header_line or HEADER in "".join(edited_lines)
            if not can_split and not self._has_format_changed(span, lines):
                return
        self._load_text(region.content.text, region)

    def _has_format_changed(self, span: Range, lines: list[str]) -> bool:
        if min(span).line >= SIGNATURE_LINE_COUNT:
            return False
        return find_format(self._name, "".join(lines[:SIGNATURE_LINE_COUNT]), self._language_id) is not self._format


def _find_last_header_line(text: str) -> float:
    """Return -1 without a header. If one may be inside a string, which a later edit could end, return infinity."""
    offset = text.rfind(HEADER)
    if offset < 0:
        return -1
    return inf if text.find('"', find_prologue_stop(text, 0), offset) >= 0 else count_line_breaks(text, 0, offset)
