"""Reporting a variable whose data type is invalid for its storage class."""

from ...support.diagnostics import Code, FixHint
from ..base_context import RuleAborted
from ..formatting import format_requirement, format_type
from ..views import InstructionView
from .pointers import get_data_type, get_storage_class

VARIABLE_TYPE = Code(
    "variable-type",
    "A variable has a data type that its storage class does not allow. Storage classes that are shared with the "
    "client API accept only types that the API can bind.",
)


def reject_variable_type(
    variable: InstructionView,
    requirement: str,
    *,
    advice: str | None = None,
    vuid: str | None = None,
    fix_hint: FixHint | None = None,
) -> None:
    """Report "The STORAGE variable NAME must `requirement`, but its data type is TYPE", and abort the rule."""
    data_type, name = get_data_type(variable), variable.result
    subject = f"The {get_storage_class(variable)} variable {name}"
    actual = f"its data type is {format_type(data_type)}" if data_type else "it has no data type"
    message = format_requirement(subject, requirement, actual, advice)
    related = [(data_type, f"{data_type} is defined here")] if data_type else []
    variable.context.report(name, VARIABLE_TYPE, message, related=related, vuid=vuid, fix_hint=fix_hint)
    raise RuleAborted
