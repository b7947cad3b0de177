"""Prints two modules so that a line diff shows only their real differences."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from ..model import Instruction, Module, Symbol
from ..support.steps import Steps, map_in_steps
from ..syntax.formatter import align_instruction
from .keys import IdMap, get_identity
from .matching import match_modules
from .ordering import reorder_module


class Listings(NamedTuple):
    """The texts are equal if and only if the modules are found to be equivalent."""

    old: str
    new: str
    """With the ids of `old`, and in its order where order has no meaning."""


def build_listings(old: Module, new: Module) -> Steps[Listings]:
    """Both modules must be up to date, and free of errors that prevent assembly."""
    old_by_new, bodies = yield from match_modules(old, new)
    names = yield from _assign_names(old, new, old_by_new)
    # Equal instructions may be spelled differently, as 16 and 0x10, so they share one line of text.
    lines_by_key: dict[Hashable, str] = {}

    def get_line(inst: Instruction) -> str:
        key = get_identity(inst, old_by_new)
        if inst.template.context_id_index is not None:
            # The same words are spelled differently if a type or an import changed.
            key = key, inst.template.extended, *(repr(operand.value) for operand in inst.template.operands)
        if key not in lines_by_key:
            lines_by_key[key] = _format_instruction(inst, names)
        return lines_by_key[key]

    reordered = yield from reorder_module(old, new, old_by_new, bodies)
    old_lines = yield from map_in_steps(get_line, old.instructions)
    new_lines = yield from map_in_steps(get_line, reordered)
    return Listings(_join_lines(old, old_lines), _join_lines(new, new_lines))


def rename_ids(old: Module, new: Module) -> Steps[str]:
    """Return the instructions of `new`, in their own order, with the ids of `old`."""
    matching = yield from match_modules(old, new)
    names = yield from _assign_names(old, new, matching.old_by_new)
    lines = yield from map_in_steps(lambda inst: _format_instruction(inst, names), new.instructions)
    return _join_lines(new, lines)


def _assign_names(old: Module, new: Module, old_by_new: IdMap) -> Steps[dict[Symbol, str]]:
    """An id that only `new` has keeps its name, unless `old` uses that."""
    old_names = {symbol.name for inst in old.instructions for symbol in inst.ids}
    yield
    new_ids = dict.fromkeys(symbol for inst in new.instructions for symbol in inst.ids)
    yield
    used_names = old_names | {symbol.name for symbol in new_ids}
    free_numbers = (f"%{number}" for number in count(len(old_names)) if f"%{number}" not in used_names)
    names = {}
    for symbol in new_ids:
        name = old_by_new.get(symbol, symbol).name
        if symbol not in old_by_new and name in old_names:
            name = next(free_numbers) if name[1:].isdigit() else f"{name}_new"
            while name in used_names:
                name += "_"
            used_names.add(name)
        names[symbol] = name
    return names


def _format_instruction(inst: Instruction, names: Mapping[Symbol, str]) -> str:
    tokens = list(inst.template.tokens)
    for index, symbol in inst.get_id_tokens():
        tokens[index] = names.get(symbol, symbol.name)
    return align_instruction(" ".join(tokens))


def _join_lines(module: Module, lines: Sequence[str]) -> str:
    return "\n".join(["; SPIR-V", f"; Version: {module.settings.version}", *lines, ""])
