"""Comparison of a count with a universal limit (SPIR-V 2.17)."""

from collections.abc import Iterable

from ...support.diagnostics import Code, FixHint
from ..views import DiagnosticSite, RuleContext

OVER_LIMIT = Code(
    "over-limit",
    "The module exceeds a universal limit (SPIR-V 2.17), so consumers need not accept it. If yours supports more, "
    "raise the limit with its --max flag.",
)


def check_limit(
    site: DiagnosticSite | None,
    context: RuleContext,
    count: int,
    description: str,
    limit: str,
    related: Iterable[tuple[DiagnosticSite, str]] = (),
) -> None:
    """Report an error if `count` exceeds the value of the flag `--max-{limit}`. `description` is a plural noun."""
    max_count = getattr(context.options, f"max_{limit.replace('-', '_')}")
    if count > max_count:
        message = f"{count} {description} exceed the limit of {max_count}, which --max-{limit} can raise"
        context.report(site, OVER_LIMIT, message, related=related, fix_hint=FixHint("flag", f"--max-{limit} {count}"))
