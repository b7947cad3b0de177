"""Incremental detection of unused ids, which editors render as faded text."""

from bisect import insort
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from operator import attrgetter

from ..grammar.names import Decoration, Op
from ..model import ChangeKind, Changes, Module, Symbol, TokenSpan, UnresolvedDiagnostic
from ..support.diagnostics import Code

UNUSED_ID = Code(
    "unused-id",
    "The only uses of an id are debug names and decorations, which often indicates dead code or a mistyped id. "
    "Reported only in editors.",
    "hint",
)

_STEP_SIZE = 3000
_MAX_INSERTION_COUNT = 10
"""The number of changed ids above which sorting all unused ids is faster than moving each."""
_CHANGE_KINDS = (ChangeKind.OCCURRENCES, ChangeKind.DEFINITION, ChangeKind.ANNOTATIONS)
_EXPORTING_DECORATIONS = (Decoration.BuiltIn, Decoration.LinkageAttributes, Decoration.SpecId)
_EXPORTING_OPS = (Op.EntryPoint, Op.ExecutionMode, Op.ExecutionModeId)

_get_definition_order_key = attrgetter("definition.order_key")


class UnusedIdTracker:
    def __init__(self, module: Module) -> None:
        self._unused: set[Symbol] = set()
        self._ordered: list[Symbol] = []
        self._unordered: set[Symbol] = set()
        """The symbols whose presence or index in `_ordered` may be out of date."""
        self._changed_symbols: list[Iterator[Symbol]] = []
        module.listeners.append(self._queue_changes)

    def iter_steps(self) -> Iterator[None]:
        """Process the queued changes, yielding after about each millisecond. The module must be up to date."""
        while self._changed_symbols:
            changed = list(islice(self._changed_symbols[-1], _STEP_SIZE))
            if len(changed) < _STEP_SIZE:
                self._changed_symbols.pop()
            unused = {
                symbol
                for symbol in changed
                if len(symbol.occurrences) == len(symbol.annotations) + 1
                and _can_be_unused(symbol)
                and not is_exported(symbol)
            }
            previously_unused = self._unused.intersection(changed)
            self._unused ^= previously_unused ^ unused
            self._unordered |= previously_unused | unused
            yield

    @property
    def symbols(self) -> list[Symbol]:
        """The unused ids in source order. The list must not be mutated."""
        for _ in self.iter_steps():
            pass
        if len(self._unordered) > _MAX_INSERTION_COUNT:
            self._ordered = sorted(self._unused, key=_get_definition_order_key)
        else:
            for symbol in self._unordered:
                with suppress(ValueError):
                    self._ordered.remove(symbol)
            for symbol in self._unordered & self._unused:
                insort(self._ordered, symbol, key=_get_definition_order_key)
        self._unordered.clear()
        return self._ordered

    def _queue_changes(self, changes: Changes) -> None:
        self._changed_symbols.append(chain(*(changes[kind] for kind in _CHANGE_KINDS)))


def make_unused_id_hint(symbol: Symbol) -> UnresolvedDiagnostic:
    assert symbol.definition
    return UnresolvedDiagnostic(UNUSED_ID, f"{symbol.name} is never used", TokenSpan.from_result(symbol.definition))


def _can_be_unused(symbol: Symbol) -> bool:
    """Return False for labels and void results: their instructions require a result id even if it is unused."""
    op = symbol.definition and symbol.definition.op
    return op == Op.Function or (op not in (None, Op.Label) and not symbol.type.is_void)


def is_exported(symbol: Symbol) -> bool:
    """Return whether `symbol` is visible outside the module, and so is live even without a use."""
    is_entry_point = any(inst.op in _EXPORTING_OPS for inst in symbol.annotations)
    return is_entry_point or any(map(symbol.decorations.has, _EXPORTING_DECORATIONS))
