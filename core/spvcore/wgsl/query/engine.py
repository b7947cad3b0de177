"""Memoizes queries, and revalidates their results after edits."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain
from typing import Any
lazy import logging

from ...model import ChangeKind, Changes, Function, Module
from ...support.cancellation import CancellationCheck, Cancelled, is_never_cancelled
from ...support.diagnostics import INTERNAL_ERROR
from ..ast.declarations import Declaration
from ..errors import (
    MALFORMED,
    RECOVERABLE_ERRORS,
    ErrorReason,
    TranslationError,
    get_error_reason,
    make_malformed_error,
)
from .invalidation import MODULE, VALIDITY, convert_changes, select_changed_subjects

type QueryFunction = Callable[..., Any]

_MAX_STACK_DEPTH = 16
_MAX_PENDING_CHANGES = 500

EAGER_RANKS: dict[QueryFunction, int] = {}
"""The position of each eager query in the order of definition."""


class QueryNode:
    """A query with its arguments, and its latest result. Times are values of `QueryEngine.update_count`."""

    __slots__ = (
        "arguments",
        "body_read",
        "changed_time",
        "compute",
        "declarations",
        "declaring_inputs",
        "dependents",
        "error",
        "inputs",
        "is_invalid",
        "is_stale",
        "value",
        "verified_time",
    )

    def __init__(self, compute: QueryFunction, arguments: tuple[Hashable, ...]) -> None:
        self.compute = compute
        self.arguments = arguments
        self.value: Any = None
        self.error: ErrorReason | None = None
        self.inputs: dict[QueryNode, None] = {}
        """The queries that it called, in order."""
        self.dependents: set[QueryNode] = set()
        self.declarations: tuple[Declaration, ...] = ()
        self.declaring_inputs: list[QueryNode] = []
        """The inputs that add a declaration, directly or through their own inputs."""
        self.body_read: Function | None = None
        """The last function whose body it read."""
        self.is_stale = True
        self.is_invalid = True
        """It must be computed whatever its inputs are: it is unfinished, or something that it read has changed."""
        self.changed_time = self.verified_time = 0


class _QueryDeferred(Exception):
    """Unwinds a deep chain of queries, so that the innermost can run first on a short Python stack."""


class QueryEngine:
    def __init__(self, module: Module, is_valid: Callable[[], bool]) -> None:
        """`is_valid` returns whether `module` is known to be valid."""
        self.is_cancelled: CancellationCheck = is_never_cancelled
        self.update_count = 0
        """How many times a result has been computed or revalidated."""
        self._module = module
        self._is_valid = is_valid
        self._clear_results()
        module.listeners.append(self._queue_changes)

    def _clear_results(self) -> None:
        self._nodes: dict[tuple[QueryFunction, tuple[Hashable, ...]], QueryNode] = {}
        self._readers: dict[str, dict[Hashable, set[QueryNode]]] = defaultdict(lambda: defaultdict(set))
        """By kind and subject of dependency. An entry lasts until its subject changes, even if it is not read again."""
        self._pending_changes: list[Changes] = []
        self._stale_eager_nodes: dict[int, set[QueryNode]] = defaultdict(set)
        """By rank. Their dependents are not marked as stale yet."""
        self._is_refreshing = False
        self._request = QueryNode(self.begin_request, ())
        """The caller of the outermost queries. It is always stale, so no edit affects it."""
        self._running = self._request
        self._depth = 0
        self._removed_count = 0
        self._assumed_validity: bool | None = None
        """What the memoized results assume `is_valid` returns, or None if none depends on it."""

    def begin_request(self, is_cancelled: CancellationCheck = is_never_cancelled) -> None:
        """Apply the edits since the last request. Call this before any query."""
        self.is_cancelled = is_cancelled
        self._request.inputs, self._request.declarations = {}, ()
        for changes in self._pending_changes:
            self._invalidate_results(convert_changes(changes))
        self._pending_changes.clear()
        if self._assumed_validity is not None and self._assumed_validity != self._is_valid():
            self._assumed_validity = None
            self._invalidate_results(defaultdict(set, {MODULE: {VALIDITY}}))
        self._refresh_eager_results()

    def check_cancelled(self) -> None:
        """Raise Cancelled if an edit is pending. Completed results are kept."""
        if self.is_cancelled():
            raise Cancelled

    def execute_query(self, compute: QueryFunction, arguments: tuple[Hashable, ...]) -> Any:
        node = self._nodes.get(key := (compute, arguments))
        if node is None:
            node = self._nodes[key] = QueryNode(compute, arguments)
        if node.is_stale:
            if self._depth:
                self._update_node(node)
            else:
                self._update_outermost_node(node)
        self._running.inputs[node] = None
        if node.error:
            raise TranslationError(*node.error)
        return node.value

    def add_declaration(self, declaration: Declaration) -> None:
        """Make a module-scope `declaration` available. It is printed if its name is used."""
        self._running.declarations += (declaration,)

    def iter_declarations(self) -> Iterator[Declaration]:
        """Yield the declarations of all queries that were executed since `begin_request`."""
        yield from self._request.declarations
        visited = layer = set(self._request.inputs)
        while layer:
            self.check_cancelled()
            yield from chain.from_iterable([node.declarations for node in layer])
            layer = set(chain.from_iterable([node.declaring_inputs for node in layer])) - visited
            visited |= layer

    def describe_failure(self, failure: Exception) -> ErrorReason:
        """A valid module is never malformed, so there such a `failure` is an internal error, and is logged."""
        reason = get_error_reason(failure)
        if reason.code is not MALFORMED:
            return reason
        self._record_dependency(MODULE, VALIDITY)
        if self._assumed_validity is None:
            self._assumed_validity = self._is_valid()
        if not self._assumed_validity:
            return reason
        detail = reason.message.partition(";")[0] if isinstance(failure, TranslationError) else type(failure).__name__
        message = f"The WGSL translator failed on a valid module ({detail}); please report this defect in spvls"
        logging.getLogger(__name__).error(message, exc_info=failure)
        return ErrorReason(INTERNAL_ERROR, message, reason.inst)

    def _record_dependency(self, kind: str, subject: Hashable) -> None:
        if self.is_cancelled():
            raise Cancelled
        self._readers[kind][subject].add(self._running)

    # Invalidation.

    def _queue_changes(self, changes: Changes) -> None:
        """Queue `changes` until the next request. Clear all results once `_MAX_PENDING_CHANGES` are queued."""
        self._removed_count += len(changes[ChangeKind.REMOVED])
        # Results about removed instructions are never requested again, and would accumulate.
        has_garbage = self._removed_count > len(self._module.instructions) + _MAX_PENDING_CHANGES
        if has_garbage or len(self._pending_changes) >= _MAX_PENDING_CHANGES:
            self._clear_results()
        if self._nodes:
            self._pending_changes.append(changes)

    def _invalidate_results(self, changes: Changes) -> None:
        invalid: set[QueryNode] = set()
        for kind, changed in changes.items():
            readers = self._readers[kind]
            invalid.update(*map(readers.pop, select_changed_subjects(kind, readers.keys(), changed)))
        for node in invalid:
            node.is_invalid = True
        self._mark_stale(invalid)

    def _mark_stale(self, nodes: Iterable[QueryNode]) -> None:
        """Mark `nodes` and their transitive dependents, but stop at eager queries."""
        worklist = list(nodes)
        for node in worklist:
            if node.is_stale:
                continue
            node.is_stale = True
            if node.compute in EAGER_RANKS:
                self._stale_eager_nodes[EAGER_RANKS[node.compute]].add(node)
            else:
                worklist += node.dependents

    def _refresh_eager_results(self) -> None:
        """Update the stale eager results, callees first, and mark the dependents of those that changed."""
        while self._stale_eager_nodes:
            rank = min(self._stale_eager_nodes)
            nodes = self._stale_eager_nodes[rank]
            for node in list(nodes):
                dependents, changed_time = node.dependents, node.changed_time
                if not self._try_refresh(node) or node.changed_time != changed_time:
                    self._mark_stale(dependents)
                nodes.remove(node)
            del self._stale_eager_nodes[rank]

    def _try_refresh(self, node: QueryNode) -> bool:
        """Return False on failure, which is not reported, as the arguments may be obsolete."""
        self._is_refreshing = True
        try:
            self._update_node(node)
        except RECOVERABLE_ERRORS:
            return False
        finally:
            self._is_refreshing = False
        return True

    # Evaluation.

    def _update_outermost_node(self, node: QueryNode) -> None:
        pending = {node: None}
        while pending:
            try:
                self._update_node(next(reversed(pending)))
                pending.popitem()
            except _QueryDeferred as deferred:
                if deferred.args[0] in pending:
                    raise make_malformed_error("This id is defined in terms of itself") from None
                pending[deferred.args[0]] = None

    def _update_node(self, node: QueryNode) -> None:
        if self.is_cancelled():
            raise Cancelled
        if self._depth >= _MAX_STACK_DEPTH:
            raise _QueryDeferred(node)
        caller, self._running = self._running, node
        self._depth += 1
        try:
            if node.is_invalid or self._has_changed_input(node):
                self._compute_result(node)
        finally:
            self._running = caller
            self._depth -= 1
        declaring_inputs = node.declaring_inputs = []
        for input_node in node.inputs:
            input_node.dependents.add(node)
            if input_node.declarations or input_node.declaring_inputs:
                declaring_inputs.append(input_node)
        self.update_count += 1
        node.verified_time, node.is_stale = self.update_count, False

    def _has_changed_input(self, node: QueryNode) -> bool:
        """Inputs are updated in order, as an earlier one may decide whether a later one is still called."""
        for input_node in node.inputs:
            if input_node.is_stale:
                self._update_node(input_node)
            if input_node.changed_time >= node.verified_time:
                return True
        return False

    def _compute_result(self, node: QueryNode) -> None:
        node.is_invalid, node.inputs, node.declarations, node.body_read = True, {}, (), None
        value = error = None
        try:
            value = node.compute(self, *node.arguments)
        except RECOVERABLE_ERRORS as failure:
            if self._is_refreshing:
                raise
            error = self.describe_failure(failure)
        if (rank := EAGER_RANKS.get(node.compute)) is not None:
            assert not node.declarations
            for input_node in node.inputs:
                assert EAGER_RANKS[input_node.compute] < rank
        if not node.dependents:
            node.changed_time = self.update_count
        elif (node.value, node.error) != (value, error):
            node.changed_time, node.dependents = self.update_count, set()
        node.value, node.error, node.is_invalid = value, error, False
