"""The call graph, and the entry points that reach each function.

A function's *references* are the functions that it calls and the module-scope variables that it uses. The inverse
relation gives a symbol's *referrers*.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import attrgetter

from ..grammar import Op
from ..support.graphs import compute_postorder
from .incremental.changes import ChangeKind, Changes
from .nodes import Function, Instruction, Symbol

ENTRY_POINT_OPS = (Op.EntryPoint, Op.ConditionalEntryPointINTEL)

type _EntryPointSet = frozenset[Instruction]

_get_parent_function = attrgetter("function")


def get_function(symbol: Symbol) -> Function | None:
    definition = symbol.definition
    return definition.function if definition and definition.op == Op.Function else None


def get_entry_function(entry_point: Instruction) -> Function | None:
    # The first id of a conditional entry point is its Condition.
    index = 1 if entry_point.op == Op.ConditionalEntryPointINTEL else 0
    return get_function(entry_point.ids[index]) if len(entry_point.ids) > index else None


def get_callees(function: Function) -> list[Function]:
    """Return the functions that `function` calls, in text order."""
    return sorted(filter(None, map(get_function, function.references)), key=attrgetter("header.order_key"))


def find_reachable_functions(root: Function) -> list[Function]:
    """Return `root` and its transitive callees in postorder: each follows its callees, except in recursion."""
    return compute_postorder(root, get_callees)


@dataclass(frozen=True)
class CallGroup:
    """The functions that exactly the same entry points reach. Each static call tree is a union of groups.

    Facts are stored for each group, since entry points that share functions would make a table of pairs quadratic.
    """

    entry_points: _EntryPointSet
    functions: frozenset[Function]
    is_recursive: bool
    """Whether some of `functions` form a cycle. A cycle never spans two groups."""

    @cached_property
    def ordered_entry_points(self) -> list[Instruction]:
        return sorted(self.entry_points)


class CallGraph:
    def __init__(self) -> None:
        self._referrers: dict[Symbol, set[Function]] = {}
        self._callee_symbols: set[Symbol] = set()
        """The keys of `_referrers` that are functions."""
        self._roots: dict[Instruction, Function] = {}
        """The function of each entry point that has one."""
        self._group_by_function: dict[Function, CallGroup] = {}
        self._groups_by_entry_point: dict[Instruction, list[CallGroup]] = {}

    def get_group(self, function: Function) -> CallGroup | None:
        """Return None if no entry point reaches `function`."""
        return self._group_by_function.get(function)

    def get_groups(self, entry_point: Instruction) -> list[CallGroup]:
        """Return the groups that make up the static call tree of `entry_point`, in arbitrary order."""
        return self._groups_by_entry_point.get(entry_point, [])

    def get_reachable_functions(self, entry_point: Instruction) -> list[Function]:
        """Return the static call tree of `entry_point`, in the order of `find_reachable_functions`."""
        root = self._roots.get(entry_point)
        return find_reachable_functions(root) if root else []

    def get_referrers(self, symbol: Symbol) -> set[Function]:
        """Return the functions that call the function `symbol`, or that use the module-scope variable `symbol`."""
        return self._referrers.get(symbol, set())

    def get_entry_points(self, function: Function) -> list[Instruction]:
        """Return the entry points whose static call tree contains `function`, in text order."""
        group = self._group_by_function.get(function)
        return group.ordered_entry_points if group else []

    def update_summaries(self, changes: Changes) -> bool:
        """Update references and referrers from `changes`. Return whether reachability may have changed."""
        calls_changed = False
        candidates = chain(
            changes[ChangeKind.OCCURRENCES], changes[ChangeKind.DEFINITION] - changes[ChangeKind.OCCURRENCES]
        )
        for symbol in [symbol for symbol in candidates if symbol.info.is_global or symbol in self._referrers]:
            old = self._referrers.pop(symbol, set())
            new = _find_referrers(symbol)
            if new:
                self._referrers[symbol] = new
            for function in old - new:
                function.references.discard(symbol)
            for function in new - old:
                function.references.add(symbol)
            is_redefined = symbol in changes[ChangeKind.DEFINITION]
            changed = old | new if is_redefined else old ^ new
            changes[ChangeKind.REFERENCES] |= changed
            if changed:
                changes[ChangeKind.REFERRERS].add(symbol)
            was_callee = symbol in self._callee_symbols
            self._callee_symbols.discard(symbol)
            if new and symbol.info.op == Op.Function:
                self._callee_symbols.add(symbol)
            calls_changed |= bool(changed) and (was_callee or symbol in self._callee_symbols)
        return calls_changed

    def has_root_changed(self, changes: Changes, entry_points: Iterable[Instruction]) -> bool:
        """Return whether an entry point was removed, or one of the changed `entry_points` names another function."""
        return not self._roots.keys().isdisjoint(changes[ChangeKind.REMOVED]) or any(
            get_entry_function(inst) is not self._roots.get(inst) for inst in entry_points
        )

    def update_reachability(self, entry_points: list[Instruction], changes: Changes) -> None:
        self._roots = {inst: root for inst in entry_points if (root := get_entry_function(inst))}
        old_by_function = self._group_by_function
        old_groups = {group: group for group in set(old_by_function.values())}
        # Unchanged groups and sets keep their identity, which makes each later comparison take constant time.
        interned_sets = {group.entry_points: group.entry_points for group in old_groups}
        groups = [old_groups.get(group, group) for group in _partition_functions(self._roots, interned_sets)]
        self._group_by_function = {function: group for group in groups for function in group.functions}
        self._groups_by_entry_point = {}
        for group in groups:
            for entry_point in group.entry_points:
                self._groups_by_entry_point.setdefault(entry_point, []).append(group)
        for group in old_groups.keys() ^ groups:
            changes[ChangeKind.CALL_TREE].update((group,), group.entry_points)
            for function in group.functions:
                old, new = old_by_function.get(function), self._group_by_function.get(function)
                if not (old and new and old.entry_points is new.entry_points):
                    changes[ChangeKind.REACHABILITY].add(function)


def _partition_functions(
    roots: dict[Instruction, Function], interned_sets: dict[_EntryPointSet, _EntryPointSet]
) -> list[CallGroup]:
    """Group the functions that are reachable from `roots`. A set that equals one of `interned_sets` is that object."""
    incoming_sets: defaultdict[Function, set[_EntryPointSet]] = defaultdict(set)
    for entry_point, root in roots.items():
        incoming_sets[root].add(frozenset((entry_point,)))
    callees: dict[Function | None, list[Function]] = {}

    def find_successors(function: Function | None) -> list[Function]:
        """None is a virtual caller of every entry point's function."""
        callees[function] = get_callees(function) if function else list(incoming_sets)
        return callees[function]

    order = [function for function in reversed(compute_postorder(None, find_successors)) if function]
    ranks = {function: rank for rank, function in enumerate(order)}
    cycle_headers = {callee for caller in order for callee in callees[caller] if ranks[callee] <= ranks[caller]}
    unions: dict[frozenset[_EntryPointSet], _EntryPointSet] = {}
    reaching_sets: dict[Function, _EntryPointSet] = {}
    # Callers come first, so one pass suffices without recursion.
    while True:
        previous_sets = reaching_sets.copy()
        for function in order:
            operands = frozenset(incoming_sets[function])
            if operands not in unions:
                union = frozenset[Instruction]().union(*operands)
                unions[operands] = interned_sets.setdefault(union, union)
            reaching = reaching_sets[function] = unions[operands]
            for callee in callees[function]:
                incoming_sets[callee].add(reaching)
        if not cycle_headers or reaching_sets == previous_sets:
            break
    functions_by_set: defaultdict[_EntryPointSet, list[Function]] = defaultdict(list)
    for function, reaching in reaching_sets.items():
        functions_by_set[reaching].append(function)
    return [
        CallGroup(reaching, frozenset(functions), not cycle_headers.isdisjoint(functions))
        for reaching, functions in functions_by_set.items()
    ]


def _find_referrers(symbol: Symbol) -> set[Function]:
    if not symbol.info.is_global:
        return set()
    users: Iterable[Instruction] = symbol.occurrences
    if symbol.info.op == Op.Function:
        users = [inst for inst in users if inst.op == Op.FunctionCall and inst.operands[:1] == [symbol]]
    return set(map(_get_parent_function, users)) - {None}
