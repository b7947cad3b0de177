"""Replaces all uses of a local value with an OpUndef."""

from collections.abc import Iterator

from ...grammar import Op
from ...model import Module, Symbol
from ..document import Cursor, Document
from .shared.refactoring import Refactoring, RefactoringOffer
from .shared.rewrite import Rewrite
from .shared.values import find_local_value, is_data_type, replace_value

_ARITHMETIC_CAPABILITIES = {(Op.TypeInt, 8): "Int8", (Op.TypeInt, 16): "Int16", (Op.TypeFloat, 16): "Float16"}
"""Without its capability, such a type can only be loaded, stored and converted."""


def _find_replaceable_value(module: Module, cursor: Cursor) -> Symbol | None:
    inst = find_local_value(cursor)
    if inst is None or inst.op == Op.Undef or not is_data_type(inst.type):
        return None
    required = (_ARITHMETIC_CAPABILITIES.get((nested.op, nested.width)) for nested in inst.type.contained_types)
    return inst.result if all(name in module.features.capabilities for name in required if name) else None


def _iter_offers(document: Document, cursor: Cursor) -> Iterator[RefactoringOffer]:
    if symbol := _find_replaceable_value(document.module, cursor):
        yield RefactoringOffer(f"Replace {symbol} with OpUndef")


def _build_rewrite(document: Document, cursor: Cursor, _: str) -> Rewrite | None:
    symbol, rewrite = _find_replaceable_value(document.module, cursor), Rewrite(document.module)
    return replace_value(rewrite, symbol, rewrite.declare_undef(symbol.type)) if symbol else None


REPLACE_WITH_UNDEF = Refactoring("replaceWithUndef", _iter_offers, _build_rewrite)
