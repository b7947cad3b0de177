"""Matches the ids of a new module with those of an old one.

Any one-to-one matching gives a correct diff; a better one gives a shorter diff. Declarations and functions are paired
by a list of keys, from the strictest to the weakest, and the ids inside each pair of functions by `match_bodies`.

A *fingerprint* is a number for the opcode and literals of an id's definition and, recursively, of the ids that it uses.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from ..model import Instruction, Module, Symbol
from ..model.sections import FUNCTION_START_OPS
from ..support.steps import Steps, map_in_steps
from .body_matching import match_bodies
from .keys import get_decorations, get_name, get_opcode_and_name, get_shape

type _Key[Item] = Callable[[Item], Hashable]


class ModuleMatching(NamedTuple):
    old_by_new: dict[Symbol, Symbol]
    bodies: dict[Instruction, list[Instruction]]
    """By header, the new functions that have counterparts, with their blocks in the counterparts' order."""


def match_modules(old: Module, new: Module) -> Steps[ModuleMatching]:
    if (by_position := _match_by_position(old.instructions, new.instructions)) is not None:
        return ModuleMatching(by_position, {})
    matcher = _Matcher(old, new)
    yield from matcher.match_modules()
    return ModuleMatching(matcher.old_by_new, matcher.new_bodies)


def _match_by_position(old: Sequence[Instruction], new: Sequence[Instruction]) -> dict[Symbol, Symbol] | None:
    """Return None unless the instructions differ only in their ids. This case must not depend on heuristics."""
    if len(old) != len(new) or any(a.template.encoding != b.template.encoding for a, b in zip(old, new, strict=True)):
        return None
    pairs = {pair for a, b in zip(new, old, strict=True) for pair in zip(a.ids, b.ids, strict=False)}
    old_by_new = dict(pairs)
    return old_by_new if len(pairs) == len(old_by_new) == len(set(old_by_new.values())) else None


class _Matcher:
    def __init__(self, old: Module, new: Module) -> None:
        self.old_by_new: dict[Symbol, Symbol] = {}
        self.new_bodies: dict[Instruction, list[Instruction]] = {}
        self._modules = old, new
        self._bodies = {
            header: module.get_body(header.function)
            for module in self._modules
            for header in module.find_by_opcode(*FUNCTION_START_OPS)
            if header.function
        }
        self._representatives: dict[Symbol, Symbol] = {}
        """The old id of each matched id, old or new."""
        self._unvisited_headers: list[tuple[Instruction, Instruction]] = []
        """The pairs of functions whose bodies are not yet matched."""

    def match_modules(self) -> Steps[None]:
        old, new = (
            [inst for inst in module.instructions if not inst.function and inst.result] for module in self._modules
        )
        for annotate in (_get_name_and_decorations, get_decorations, get_name, _get_nothing):
            yield from self._pair_by_fingerprint(old, new, annotate)
        self._pair_groups(old, new, get_opcode_and_name)
        yield from self._match_functions()
        yield from self._pair_by_fingerprint(old, new, get_decorations, allow_ambiguity=True)
        yield from self._pair_by_fingerprint(old, new, _get_nothing, allow_ambiguity=True)

    def _pair_ids(self, old: Symbol, new: Symbol) -> None:
        if old not in self._representatives and new not in self._representatives:
            self.old_by_new[new] = self._representatives[old] = self._representatives[new] = old
            if old.definition in self._bodies and new.definition in self._bodies:
                self._unvisited_headers.append((old.definition, new.definition))

    def _pair_groups(
        self,
        old: Iterable[Instruction],
        new: Iterable[Instruction],
        key: _Key[Instruction],
        allow_ambiguity: bool = False,
    ) -> None:
        """Pair unmatched results that have equal keys other than None. Groups of unequal sizes are ambiguous."""
        groups: dict[Hashable, tuple[list[Symbol], list[Symbol]]] = defaultdict(lambda: ([], []))
        for side, instructions in enumerate((old, new)):
            for inst in instructions:
                if inst.result and inst.result not in self._representatives:
                    groups[key(inst)][side].append(inst.result)
        groups.pop(None, None)
        for old_ids, new_ids in groups.values():
            if allow_ambiguity or len(old_ids) == len(new_ids):
                for pair in zip(old_ids, new_ids, strict=False):
                    self._pair_ids(*pair)

    def _pair_by_fingerprint(
        self, old: list[Instruction], new: list[Instruction], annotate: _Key[Symbol], allow_ambiguity: bool = False
    ) -> Steps[None]:
        representatives = self._representatives
        fingerprints: dict[Symbol | None, Hashable] = {}
        interned: dict[Hashable, int] = {}

        def add_fingerprint(inst: Instruction) -> None:
            if inst.result and inst.result not in representatives:
                operands = (representatives.get(symbol) or fingerprints.get(symbol) for symbol in inst.ids)
                key = get_shape(inst), annotate(inst.result), *operands
                fingerprints[inst.result] = interned.setdefault(key, len(interned))

        yield from map_in_steps(add_fingerprint, (*old, *new))
        self._pair_groups(old, new, lambda inst: fingerprints[inst.result], allow_ambiguity)

    def _match_functions(self) -> Steps[None]:
        """Matching two bodies pairs their callees, so each key is used only when no such pair is left."""
        old, new = (
            [*filter(self._bodies.__contains__, module.find_by_opcode(*FUNCTION_START_OPS))] for module in self._modules
        )
        shapes: dict[Instruction, Hashable] = {}
        for header, body in self._bodies.items():
            shapes[header] = tuple((yield from map_in_steps(get_shape, body)))
            yield

        def get_signature(header: Instruction) -> Hashable:
            return get_shape(header), *map(self._representatives.get, header.ids)

        keys: list[tuple[_Key[Instruction], bool]] = [
            (lambda header: (name := get_opcode_and_name(header)) and (name, shapes[header]), False),
            (get_opcode_and_name, False),
            (shapes.get, False),
            (get_opcode_and_name, True),
            (get_signature, False),
            (shapes.get, True),
            (lambda header: header.op, False),
            (get_signature, True),
        ]
        for key, allow_ambiguity in keys:
            self._pair_groups(old, new, key, allow_ambiguity)
            while self._unvisited_headers:
                yield from self._match_function(*self._unvisited_headers.pop())
                yield

    def _match_function(self, old_header: Instruction, new_header: Instruction) -> Steps[None]:
        old, new = self._bodies[old_header], self._bodies[new_header]
        old_by_new = _match_by_position(old, new)
        get_representative = self._representatives.get
        if old_by_new is None or any(get_representative(a) is not get_representative(b) for a, b in old_by_new.items()):
            self._pair_groups(old, new, get_opcode_and_name)
            assert new_header.function
            cfg = self._modules[1].get_cfg(new_header.function)
            can_reorder = bool(cfg.is_well_formed and cfg.end)
            old_by_new, self.new_bodies[new_header], _ = yield from match_bodies(
                old, new, self._representatives, can_reorder
            )
        for new_id, old_id in old_by_new.items():
            self._pair_ids(old_id, new_id)
        self._pair_groups(old, new, _get_opcode_and_annotations, allow_ambiguity=True)


def _get_opcode_and_annotations(inst: Instruction) -> Hashable:
    return (inst.op, _get_name_and_decorations(inst.result)) if inst.result and inst.result.annotations else None


def _get_name_and_decorations(symbol: Symbol) -> Hashable:
    return get_name(symbol), get_decorations(symbol)


def _get_nothing(_: Symbol) -> None:
    return None
