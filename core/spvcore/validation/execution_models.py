"""Restrictions on the execution models whose entry points may reach an instruction."""

from collections.abc import Collection

from ..support.diagnostics import Code
from ..support.messages import format_list
from .base_context import RuleAborted
from .views import DiagnosticSite, EntryPointView, InstructionView

WRONG_STAGE = Code(
    "wrong-stage",
    "An instruction is in the static call tree of an entry point whose execution model or execution modes do not "
    "support it. For example, only a Fragment invocation can be discarded.",
)


def fail_for_entry_point(
    site: DiagnosticSite, inst: InstructionView, entry: EntryPointView, message: str, vuid: str | None = None
) -> None:
    """Report at `site` that `inst` is invalid in the static call tree of `entry`, and abort the rule."""
    related: list[tuple[DiagnosticSite, str]] = [
        (entry.model_operand, "the entry point is declared here"),
        (inst.function, "in this function"),
    ]
    inst.context.report(
        site, WRONG_STAGE, message, related=related, vuid=vuid, cause=(WRONG_STAGE, entry.inst.raw, message)
    )
    raise RuleAborted


def require_execution_model(
    inst: InstructionView, models: Collection[str], description: str | None = None, vuid: str | None = None
) -> None:
    """Fail if an entry point whose execution model is not in `models` reaches `inst`.

    `description` is the subject of the message, and defaults to the instruction's name.
    """
    if inst.execution_models.issubset(models):
        return
    for entry in inst.entry_points:
        if entry.model not in models:
            allowed = format_list(sorted(models))
            message = f"{description or inst.name} requires the execution model {allowed}, but {entry} reaches it"
            fail_for_entry_point(inst, inst, entry, message, vuid)
