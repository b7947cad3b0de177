"""Computes the number that the assembler assigns to an id, without assembling the module."""

from bisect import bisect_left, insort

from ...binary.assembler import compute_id_numbers
from ...model import ChangeKind, Changes, Instruction, Module, Symbol, get_order_key
from ...model.binary_comments import find_binary_header

MAX_INCREMENTAL_ID_COUNT = 2000
"""After an edit that affects more ids than this, rebuilding the index is faster than updating it."""


class IdNumberIndex:
    """Ids are numbered in order of first occurrence, so an id's number is the rank of its first occurrence."""

    def __init__(self, module: Module) -> None:
        self._module = module
        self._first_users: dict[Symbol, Instruction] = {}
        self._sorted_first_users: list[Instruction] = []
        """The values of `_first_users` in text order, with duplicates."""
        self._assembled_numbers: dict[Symbol, int] | None = None
        """The assembler's own numbering, used where preserved or raw ids break the rank rule."""
        module.listeners.append(self._apply_changes)

    def get_numbers(self, inst: Instruction) -> dict[Symbol, int]:
        """Return a mapping that includes each id of `inst`. The module must be up to date."""
        module = self._module
        if module.settings.options.preserve_numeric_ids or module.raw_id_users or find_binary_header(module.source):
            self._assembled_numbers = self._assembled_numbers or compute_id_numbers(self._module)
            return {symbol: self._assembled_numbers.get(symbol, 0) for symbol in inst.ids}
        if not self._first_users:
            self._first_users = {symbol: user for user in reversed(self._module.instructions) for symbol in user.ids}
            self._sorted_first_users = sorted(self._first_users.values(), key=get_order_key)
        numbers: dict[Symbol, int] = {}
        for first_user in {self._first_users[symbol] for symbol in inst.ids}:
            numbers |= self._compute_new_numbers(first_user)
        return numbers

    def _compute_new_numbers(self, inst: Instruction) -> dict[Symbol, int]:
        """Return the numbers of the ids that first occur in `inst`."""
        encoded_ids = (inst.ids[~word] for word in inst.template.encoding if word < 0)
        in_binary_order = dict.fromkeys([*encoded_ids, *inst.ids])
        new_ids = [symbol for symbol in in_binary_order if self._first_users[symbol] is inst]
        return {symbol: number for number, symbol in enumerate(new_ids, self._find_index(inst) + 1)}

    def _find_index(self, inst: Instruction) -> int:
        return bisect_left(self._sorted_first_users, inst.order_key, key=get_order_key)

    def _apply_changes(self, changes: Changes) -> None:
        self._assembled_numbers = None
        affected = changes[ChangeKind.OCCURRENCES]
        if not self._first_users or len(affected) > MAX_INCREMENTAL_ID_COUNT:
            self._first_users = {}
            self._sorted_first_users = []
            return
        moved: dict[Symbol, Instruction | None] = {}
        for symbol in affected:
            old = self._first_users.get(symbol)
            if old is None or old in changes[ChangeKind.REMOVED]:
                candidates = symbol.occurrences
            else:
                candidates = {old} | (symbol.occurrences & changes[ChangeKind.INSTRUCTION])
            if (new := min(candidates, key=get_order_key, default=None)) is not old:
                moved[symbol] = new
        for symbol in moved.keys() & self._first_users.keys():
            self._remove_first_user(self._first_users.pop(symbol))
        for symbol, new in moved.items():
            if new:
                self._first_users[symbol] = new
                insort(self._sorted_first_users, new, key=get_order_key)

    def _remove_first_user(self, inst: Instruction) -> None:
        try:
            del self._sorted_first_users[self._sorted_first_users.index(inst, self._find_index(inst))]
        except ValueError:
            # A removed instruction keeps its order key while the others can be relabeled, which breaks the bisection.
            self._sorted_first_users.remove(inst)
