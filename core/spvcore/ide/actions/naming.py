"""Gives numeric ids the friendly names that a disassembler would."""

from collections import Counter
from collections.abc import Iterator

from ...binary.friendly_names import sanitize_name, suggest_name
from ...grammar import Op
from ...grammar.names import Decoration
from ...model import Instruction, Module, Symbol
from ..common.descriptions import get_debug_name, is_numeric_id
from ..common.edits import TextEdit
from ..common.ranges import iter_name_ranges
from ..common.symbol_search import SymbolSearch
from ..document import Document


def has_nameable_ids(document: Document) -> bool:
    return document.get_cache(_create_search).find_match() is not None


def _create_search(module: Module) -> SymbolSearch:
    return SymbolSearch(module, _is_nameable)


def _is_nameable(symbol: Symbol) -> bool:
    return bool(symbol.definition and is_numeric_id(symbol.name) and _choose_stem(symbol.definition, symbol, {}))


def find_blocker(document: Document) -> str | None:
    """A raw word or a malformed token would keep the number of a renamed id."""
    if document.module.settings.options.preserve_numeric_ids:
        return "--preserve-numeric-ids makes the numbers part of the binary"
    return document.hazards.describe_rename_blocker(lambda name: name[1].isdigit(), involves_numbers=True)


def name_ids(module: Module) -> Iterator[TextEdit | None]:
    new_names: dict[Symbol, str] = {}
    used_names = set(module.symbols)
    collision_counts = Counter[str]()
    for inst in module.instructions:
        symbol = inst.result
        is_definition = symbol and symbol.definition is inst
        if symbol and is_definition and is_numeric_id(symbol.name) and (stem := _choose_stem(inst, symbol, new_names)):
            name = stem
            while f"%{name}" in used_names:
                name = f"{stem}_{collision_counts[stem]}"
                collision_counts[stem] += 1
            new_names[symbol] = name
            used_names.add(f"%{name}")
            yield from (TextEdit(span, f"%{name}") for span in iter_name_ranges(module, symbol))
        yield None


def _choose_stem(inst: Instruction, symbol: Symbol, new_names: dict[Symbol, str]) -> str | None:
    """Return the name for `symbol`, which `inst` defines, before any suffix that makes it unique."""
    if declared_name := get_debug_name(symbol) or _find_entry_point_name(symbol):
        return sanitize_name(declared_name)
    if built_in := symbol.decorations.get_value(Decoration.BuiltIn):
        return f"gl_{built_in}"
    if inst.template.is_malformed or not (symbol.type or symbol.declared_type):
        return None
    result_type = [inst.type.symbol] if inst.template.result_type else []
    operands = [
        new_names.get(operand, operand.name[1:]) if isinstance(operand, Symbol) else operand
        for operand in [*result_type, *inst.operands]
    ]
    return suggest_name(inst.op, operands)


def _find_entry_point_name(symbol: Symbol) -> str | None:
    entry_points = (inst for inst in symbol.annotations if inst.op == Op.EntryPoint and not inst.template.is_malformed)
    return next((inst.operands[2] for inst in entry_points if len(inst.operands) > 2), None)
