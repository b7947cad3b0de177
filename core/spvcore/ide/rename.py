"""Renames an id at all of its occurrences."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ..model import Module, Symbol
from ..model.binary_comments import find_binary_header
from ..support.diagnostics import Position, Range
from ..support.messages import truncate_text
from ..syntax.strings import quote_string
from .common.debug_names import find_outdated_names
from .common.descriptions import is_numeric_id
from .common.edits import TextEdit
from .common.hazards import ID_PATTERN
from .common.id_comments import append_id_comment, delete_id_comment
from .common.id_numbers import parse_id_number
from .common.ranges import get_id_range, get_start_line, iter_name_ranges
from .document import Document, OperationRejected


class RenameTarget(NamedTuple):
    range: Range
    name: str


def find_rename_target(document: Document, position: Position) -> RenameTarget | None:
    cursor = document.find_cursor(position)
    if cursor is None or cursor.token_index is None or (symbol := cursor.symbol) is None:
        return None
    token = document.module.source.get_tokens(cursor.instruction)[cursor.token_index]
    return RenameTarget(document.encode_range(get_id_range(token, symbol)), symbol.name)


def rename_debug_names(document: Document, position: Position, new_name: str) -> list[TextEdit]:
    """Return the edits that make the OpName of the id at `position` match `new_name`, which `rename_id` accepts."""
    symbol, name = document.find_symbol(position), _normalize_name(new_name)
    outdated = find_outdated_names(symbol, name) if symbol else []
    strings = (document.module.source.get_tokens(inst)[-1] for inst in outdated)
    return document.encode_edits(TextEdit(token.range, quote_string(name[1:])) for token in strings)


def _normalize_name(new_name: str) -> str:
    return "%" + new_name.strip().removeprefix("%")


def rename_id(document: Document, position: Position, new_name: str) -> Iterator[TextEdit]:
    """Return the edits that rename the id at `position`. The `%` of `new_name` is optional.

    Raises OperationRejected.
    """
    module = document.module
    name = _normalize_name(new_name)
    if (symbol := document.find_symbol(position)) is None:
        raise OperationRejected("Only an id can be renamed")
    if document.is_fragment:
        raise OperationRejected("This is only part of a module, so a rename could miss the id in the other parts")
    if not ID_PATTERN.fullmatch(name):
        message = f"{truncate_text(name)} is not a valid id: only ASCII letters, digits and _ can follow the %"
        raise OperationRejected(message)
    if (other := module.symbols.get(name, symbol)) is not symbol:
        line = document.get_line_label(get_start_line(module, other.definition or min(other.occurrences)))
        state = "defined" if other.definition else "used"
        raise OperationRejected(f"{truncate_text(name)} is already {state} on {line}")
    involves_numbers = symbol.name[1].isdigit() or name[1].isdigit()
    if blocker := document.hazards.describe_rename_blocker(symbol.name.__eq__, involves_numbers):
        raise OperationRejected(f"{truncate_text(symbol.name)} cannot be renamed while {blocker}")
    edits = (TextEdit(span, name) for span in iter_name_ranges(module, symbol))
    return map(document.encode_edit, chain(edits, _update_id_comment(module, symbol, name)))


def _update_id_comment(module: Module, symbol: Symbol, name: str) -> list[TextEdit]:
    """In an opened binary, an id keeps its number when it gets a name, and takes the number that it is renamed to."""
    if symbol.definition is None or find_binary_header(module.source) is None:
        return []
    if is_numeric_id(name):
        return delete_id_comment(module, symbol.definition)
    number = parse_id_number(symbol)
    return append_id_comment(module, symbol.definition, number) if number else []
