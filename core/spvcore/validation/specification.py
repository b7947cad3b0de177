"""Warnings for modules that spirv-val accepts but a specification forbids. docs/specification.md lists each one."""

import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from ..support.diagnostics import Code
from .views import DiagnosticSite, RuleContext

SPECIFICATION_VIOLATION = Code(
    "specification-violation",
    "spirv-val accepts the module, but the cited specification forbids it, so a driver may reject or miscompile it.",
    "warning",
)

_TRAILING_VUID = re.compile(r" \[VUID-[\w-]+\]$")


def report_as_warnings(context: RuleContext, citation: str, *, unless: bool = False) -> AbstractContextManager[None]:
    """Turn each diagnostic of the `with` block into a warning that ends with `citation`, a section or a VUID.

    `unless` is the condition under which spirv-val runs the same check, so that diagnostics remain errors.
    Either way, a failed check ends only the block.
    """
    return context.isolate_failure() if unless else _demote_diagnostics(context, citation)


@contextmanager
def _demote_diagnostics(context: RuleContext, citation: str) -> Iterator[None]:
    start = len(context.diagnostics)
    with context.isolate_failure():
        yield
    context.diagnostics[start:] = [
        diagnostic._replace(
            code=SPECIFICATION_VIOLATION,
            message=f"{_TRAILING_VUID.sub('', diagnostic.message)} [{citation}]",
            cause=diagnostic.cause and (SPECIFICATION_VIOLATION, diagnostic.cause),
        )
        for diagnostic in context.diagnostics[start:]
    ]


def report_violation(
    context: RuleContext,
    site: DiagnosticSite,
    message: str,
    citation: str,
    *,
    related: Iterable[tuple[DiagnosticSite, str]] = (),
) -> None:
    """Report one warning that ends with `citation`, a section or a VUID."""
    with report_as_warnings(context, citation):
        context.report(site, SPECIFICATION_VIOLATION, message, related=related)
