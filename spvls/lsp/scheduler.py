"""Runs a document's analysis in time slices between messages, and publishes its diagnostics."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from lsprotocol import types

from spvcore import ide

from .diagnostics import DiagnosticPublisher
from .document import OpenDocument
from .gc_policy import GcPolicy
from .progress import ProgressReporter

URGENT_TIMEOUT_SECONDS = 0.01
"""How long an urgent request waits for a large module."""

_LARGE_LINE_COUNT = 6000
_SYNCHRONOUS_SECONDS = 0.005
"""Enough for an ordinary edit, whose diagnostics are then published before the next message is read."""
_SLICE_SECONDS = 0.002
_EARLY_ERRORS_DELAY_SECONDS = 0.03
_PROGRESS_DELAY_SECONDS = 0.2


def has_large_module(regions: list[ide.RegionDocument]) -> bool:
    """A smaller module updates so quickly that every request can wait for it."""
    contents = (region.loaded_content for region in regions)
    return any(content and content.line_count > _LARGE_LINE_COUNT for content in contents)


class AnalysisScheduler:
    def __init__(self, document: OpenDocument, gc_policy: GcPolicy) -> None:
        self.document = document
        self._gc_policy = gc_policy
        self._publisher = DiagnosticPublisher(document)
        self._task: asyncio.Task[None] | None = None
        self._is_retrying = False
        self._start_time = monotonic()

    @property
    def is_past_urgent_timeout(self) -> bool:
        return self._elapsed_seconds > URGENT_TIMEOUT_SECONDS

    @property
    def _elapsed_seconds(self) -> float:
        return monotonic() - self._start_time

    def apply_change(self, change: types.TextDocumentContentChangeEvent) -> None:
        try:
            self.document.apply_change(change)
        except Exception as error:
            # The text is updated before anything is parsed, so it already includes `change`.
            self.document.client.report_internal_error(error)
            self.document.host.reset_analysis()

    def start_analysis(self) -> None:
        """Call this after the document is opened, edited or reconfigured."""
        self._cancel_task()
        self._start_time = monotonic()
        with self._recover_from_errors():
            steps = self.document.host.iter_steps(self.document.client.has_pending_edit)
            if not any(self._should_defer_analysis() for _ in steps):
                self._finish_analysis()
            else:
                self._task = asyncio.create_task(self._run_slices(steps))

    def close(self) -> None:
        self._cancel_task()

    async def wait_for_modules(self, regions: list[ide.RegionDocument]) -> None:
        """Return once `regions` are up to date, or never will be. Validation may still be running."""
        for region in regions:
            # The task yields after each slice, so this polls once for each.
            while self._task and not self._task.done() and not region.is_up_to_date:
                self.document.host.prioritize_region(region)
                await asyncio.sleep(0)

    def _should_defer_analysis(self) -> bool:
        """While an edit is waiting, only the model is updated, for the requests that precede that edit."""
        if self._elapsed_seconds >= _SYNCHRONOUS_SECONDS:
            return True
        region = self.document.host.pending_region
        return bool(self.document.client.has_pending_edit() and region and region.is_up_to_date)

    def update_modules(self, regions: list[ide.RegionDocument]) -> None:
        """Bring `regions` up to date before the next message is read. Validation then continues in slices."""
        for region in regions:
            if self._task and not self._task.done() and not region.is_up_to_date:
                self._cancel_task()
                self.document.host.prioritize_region(region)
                with self._recover_from_errors():
                    for _ in self.document.host.iter_steps(lambda: False):
                        if region.is_up_to_date:
                            break
                self.start_analysis()

    def _cancel_task(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = None

    async def _run_slices(self, steps: Iterator[None]) -> None:
        document = self.document
        region = document.host.pending_region
        validation_start: float | None = None
        has_checked_early_errors = False
        with self._gc_policy.suspend_collection(), ProgressReporter(document) as progress, self._recover_from_errors():
            slice_start = monotonic()
            for _ in steps:
                if validation_start is None and region and region.is_up_to_date:
                    region.content.prioritize_last_edit()
                    validation_start = monotonic()
                if (now := monotonic()) - slice_start < _SLICE_SECONDS and not document.client.has_pending_edit():
                    continue
                is_slow = validation_start is not None and now - validation_start > _EARLY_ERRORS_DELAY_SECONDS
                if is_slow and not has_checked_early_errors:
                    has_checked_early_errors = True
                    if report := document.host.get_early_errors():
                        self._publisher.publish_report(report)
                if self._elapsed_seconds > _PROGRESS_DELAY_SECONDS:
                    progress.start()
                await asyncio.sleep(0)
                slice_start = monotonic()
            self._finish_analysis()
            if progress.is_started:
                document.client.refresh_decorations()

    def _finish_analysis(self) -> None:
        # The name of a linked file is known only now, since it can be in a comment.
        if self.document.reload_linked_modules():
            # The current task may be the caller, and must not be cancelled.
            self._task = None
            self.start_analysis()
            return
        self._publisher.publish_report(self.document.host.get_report())
        self._is_retrying = False

    @contextmanager
    def _recover_from_errors(self) -> Iterator[None]:
        """An exception can leave the analysis inconsistent, so rebuild it from the text and retry once."""
        try:
            yield
        except Exception as error:
            self.document.client.report_internal_error(error)
            self.document.host.reset_analysis()
            if self._is_retrying:
                self._publisher.publish_report(ide.DiagnosticReport([ide.make_internal_error(error)]))
            else:
                self._is_retrying = True
                # The current task may be the caller, and must not be cancelled.
                self._task = None
                self.start_analysis()
