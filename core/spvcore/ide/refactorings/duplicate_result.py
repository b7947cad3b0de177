"""Gives a fresh id to a result that is already defined, and to the uses that belong to that definition."""

from collections.abc import Iterator

from ...grammar import Op
from ...model import Instruction, Module, Symbol
from ...model.binary_comments import find_binary_header
from ..common.hazards import Hazard
from ..common.id_numbers import parse_id_number
from ..document import Cursor, Document
from .shared.control_flow import get_complete_cfg
from .shared.effects import is_annotation
from .shared.refactoring import Refactoring, RefactoringOffer
from .shared.rewrite import Rewrite


def _find_blocker(document: Document) -> str | None:
    return document.hazards.describe_first([Hazard.UNCLOSED_STRING, Hazard.RAW_ID])


def _find_duplicate(cursor: Cursor) -> Symbol | None:
    inst = cursor.instruction
    return (
        inst.result if inst.result and inst.result.definition is not inst and not inst.template.is_malformed else None
    )


def _iter_offers(_: Document, cursor: Cursor) -> Iterator[RefactoringOffer]:
    if symbol := _find_duplicate(cursor):
        yield RefactoringOffer(f"Give this {symbol} a fresh id")


def _build_rewrite(document: Document, cursor: Cursor, _: str) -> Rewrite | None:
    module, duplicate, symbol = document.module, cursor.instruction, _find_duplicate(cursor)
    if symbol is None or symbol.definition is None:
        return None
    rewrite = Rewrite(module)
    if parse_id_number(symbol):
        # In an opened binary, named ids have numbers too, which are below its bound.
        header = find_binary_header(module.source)
        next_number = max(filter(None, map(parse_id_number, module.symbols.values()))) + 1
        name = f"%{max(next_number, header.first_free_id if header else 0)}"
    else:
        name = rewrite.choose_name(symbol.name)
    rewrite.set_token(duplicate, 0, name)
    definitions = [symbol.definition, *symbol.redefinitions]
    for user in symbol.occurrences:
        for index, other in user.get_id_tokens():
            is_use = other is symbol and index > 0 and not is_annotation(user)
            if is_use and _resolve_use(module, user, index, definitions) is duplicate:
                rewrite.set_token(user, index, name)
    return rewrite


def _resolve_use(module: Module, user: Instruction, token_index: int, definitions: list[Instruction]) -> Instruction:
    """Return the last of `definitions` that is available at the operand, or else the first in scope."""
    in_scope = [inst for inst in definitions if inst.function in (None, user.function) or inst.op == Op.Function]
    cfg = get_complete_cfg(module, user.function)
    if cfg and user.op == Op.Phi and (label := dict(user.get_id_tokens()).get(token_index + 1)):
        # A phi reads each value at the end of the parent block that follows it.
        parent = cfg.get_block(label)
        user = (parent and parent.terminator) or user
    available = [
        inst
        for inst in in_scope
        if inst < user and not (cfg and inst.block and user.block and not inst.block.dominates(user.block))
    ]
    return available[-1] if available else (in_scope or definitions)[0]


ASSIGN_FRESH_ID = Refactoring("assignFreshId", _iter_offers, _build_rewrite, _find_blocker, is_quick_fix=True)
