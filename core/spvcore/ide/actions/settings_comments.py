"""Edits to the comments that hold a module's settings: `; Version:` and `; spvls:`."""

import re

from ...config.options import FLAGS, OptionError, Options
from ...model import Module
from ...support.diagnostics import Position
from ..common.edits import TextEdit, insert_lines
from ..document import Document, OperationRejected

_FILE_START = Position(0, 0)
_PLACEHOLDER = re.compile(r"\b[A-Z]+\b")
"""Such as VALUE in `--spec 7=VALUE`, which parses although it is not a value."""


def set_target_environment(document: Document, name: str) -> list[TextEdit]:
    """Return the edits that set `--target-env` to `name`. Raises OperationRejected for an unknown environment."""
    try:
        Options.from_flags(["--target-env", name])
    except OptionError as error:
        raise OperationRejected(str(error)) from None
    return document.encode_edits(set_flag(document.module, f"--target-env {name}"))


def set_version(module: Module, version: str) -> list[TextEdit]:
    header = module.directives.header
    text = f"; Version: {version}"
    return [TextEdit(header.range, text) if header else insert_lines(module, _FILE_START, text)]


def is_complete_flag(flag: str) -> bool:
    """Whether `flag` is valid in a comment. A fix hint can omit the value, or have a placeholder for it."""
    try:
        Options.from_flags(flag.split())
    except OptionError:
        return False
    return not _PLACEHOLDER.search(flag)


def set_flag(module: Module, flag: str) -> list[TextEdit]:
    """Return the edits that add `flag`, including its value, to a `; spvls:` comment, replacing any previous value."""
    name = flag.split()[0]
    comments = [comment for comment, kind, _ in module.directives.iter_comments() if kind == "spvls"]
    if not comments:
        return [insert_lines(module, _FILE_START, f"; spvls: {flag}")]
    pattern = re.compile(rf"{re.escape(name)}(?:[ \t=]+(?!--)\S+)?(?!\S)")
    matching = [comment for comment in comments if pattern.search(comment.text)]
    if matching and not (name in FLAGS and FLAGS[name].is_repeatable):
        return [TextEdit(comment.range, pattern.sub(lambda _: flag, comment.text)) for comment in matching]
    return [TextEdit(comments[0].range, f"{comments[0].text.rstrip()} {flag}")]
