"""The text of types, literals and unmet requirements in diagnostic messages."""

from ..model import Type
from ..model.type_text import abbreviate_type
from ..support.messages import truncate_text


def format_requirement(subject: str, requirement: str, actual: str, advice: str | None = None) -> str:
    """Return "SUBJECT must REQUIREMENT, but ACTUAL; ADVICE".

    `requirement` is one infinitive phrase, such as "be a constant". `actual` is a complete clause, such as "%x is the
    result of OpLoad". `advice` is an imperative clause; it comes last, so that "but" always contrasts the other two.
    """
    message = f"{subject} must {requirement}, but {actual}"
    return f"{message}; {advice}" if advice else message


def format_type(type: Type) -> str:
    """Return the id of `type`, followed by a summary of the type if the id is numeric."""
    return f"{type.name} ({_describe_type(type)})" if type.name[1:].isdigit() else type.name


def _describe_type(type: Type) -> str:
    if (text := abbreviate_type(type)) != type.name:
        return text
    return "struct" if type.is_struct else type.op


def format_literal(value: object) -> str:
    """Return `value` as assembly text, truncated if long. A frozenset holds the names of a mask's bits."""
    if isinstance(value, frozenset):
        return "|".join(sorted(value)) or "None"
    return truncate_text(str(value))
