"""Folds each cascading error into the diagnostic of its root cause.

A *cascading error* is a consequence of another error, its *root cause*. An id is *tainted* if its type declaration or
Result Type is invalid, if it has two definitions, or if a decoration that was meant for it misspells it.
"""

from collections.abc import Iterator

from ...model import DECORATE_OPS, IdInfo, Instruction, Symbol, Type, UnresolvedDiagnostic
from ...support.messages import find_closest_match
from ..checks.undefined_ids import UNDEFINED_ID
from ..ssa import REDEFINED_ID

_MAX_CASCADED_COUNT = 10
_MAX_TYPO_COUNT = 20


def fold_cascading_errors(ordered: list[UnresolvedDiagnostic]) -> list[UnresolvedDiagnostic]:
    """Return `ordered` with each cascading error turned into a related location of its root cause."""
    taint = _TaintMap(dict(_find_redefined_ids(ordered)), dict(_find_misspelled_targets(ordered)))
    candidates = [
        (index, diagnostic, inst)
        for index, diagnostic in enumerate(ordered)
        if (inst := _get_cascade_candidate(diagnostic))
    ]
    for index, diagnostic, inst in candidates:
        if (symbol := _get_invalid_definition(diagnostic, inst)) and taint.find_root_cause(diagnostic, inst) is None:
            taint.invalid_definitions.setdefault(symbol, index)
    if taint.is_empty:
        return ordered
    root_indexes = set(taint.invalid_definitions.values())
    kept = dict(enumerate(ordered))
    for index, diagnostic, inst in candidates:
        if index not in root_indexes and (root := taint.find_root_cause(diagnostic, inst)) is not None:
            del kept[index]
            if len(kept[root].related) < _MAX_CASCADED_COUNT:
                note = diagnostic.span, f"as a result: {diagnostic.message}"
                kept[root] = kept[root]._replace(related=(*kept[root].related, note))
    return list(kept.values())


def _get_cascade_candidate(diagnostic: UnresolvedDiagnostic) -> Instruction | None:
    """Return the instruction of `diagnostic`, if that is a semantic error with no explicit `cause`."""
    inst = diagnostic.span.instruction
    if (
        inst is None
        or diagnostic.cause is not None
        or diagnostic.code.severity != "error"
        or diagnostic.code is REDEFINED_ID
    ):
        return None
    syntax_errors = inst.template.diagnostics
    return None if syntax_errors and any(error.code is diagnostic.code for error in syntax_errors) else inst


def _get_invalid_definition(diagnostic: UnresolvedDiagnostic, inst: Instruction) -> Symbol | None:
    """Return the result id, if `diagnostic` is an error in a type declaration or at a Result Type."""
    if inst.result is None or inst.result.definition is not inst:
        return None
    result_type = inst.template.result_type
    is_at_result_type = result_type is not None and result_type.token_index == diagnostic.span.token_index
    return inst.result if inst.declares_type or is_at_result_type else None


def _find_redefined_ids(ordered: list[UnresolvedDiagnostic]) -> Iterator[tuple[Symbol, int]]:
    for index, diagnostic in enumerate(ordered):
        if diagnostic.code is REDEFINED_ID and (inst := diagnostic.span.instruction) and inst.result:
            yield inst.result, index


def _find_misspelled_targets(ordered: list[UnresolvedDiagnostic]) -> Iterator[tuple[Symbol, int]]:
    """Yield each id that has an error and that an undefined decoration target resembles, with that target's error."""
    typos = [
        (index, inst.ids[0].name)
        for index, diagnostic in enumerate(ordered)
        if diagnostic.code is UNDEFINED_ID
        and (inst := diagnostic.span.instruction)
        and inst.op in DECORATE_OPS
        and diagnostic.cause is inst.ids[0]
    ]
    if not typos:
        return
    candidates = map(_get_cascade_candidate, ordered)
    invalid_results = {inst.result.name: inst.result for inst in candidates if inst and inst.result}
    for index, name in typos[:_MAX_TYPO_COUNT]:
        if not name[1:].isdigit() and (suggestion := find_closest_match(name, invalid_results.keys())):
            yield invalid_results[suggestion], index


def _get_reported_symbol(diagnostic: UnresolvedDiagnostic, inst: Instruction) -> Symbol | None:
    token_index = diagnostic.span.token_index
    return None if token_index is None else dict(inst.get_id_tokens()).get(token_index)


class _TaintMap:
    """Maps tainted ids, and the types that contain them, to the index of their root cause."""

    def __init__(self, redefined: dict[Symbol, int], undecorated: dict[Symbol, int]) -> None:
        self.invalid_definitions: dict[Symbol, int] = {}
        self._redefined = redefined
        self._undecorated = undecorated
        self._type_root_causes: dict[Type, int | None] = {}
        self._id_root_causes: dict[IdInfo, int | None] = {}

    @property
    def is_empty(self) -> bool:
        return not (self.invalid_definitions or self._redefined or self._undecorated)

    def find_root_cause(self, diagnostic: UnresolvedDiagnostic, inst: Instruction) -> int | None:
        """Return the index of the root cause. A type taints the whole instruction; a value, only its own operand."""
        if inst.result in self._undecorated:
            return self._undecorated[inst.result]
        if self._redefined:
            reported_symbol = _get_reported_symbol(diagnostic, inst)
            if reported_symbol in self._redefined and reported_symbol is not inst.result:
                return self._redefined[reported_symbol]
        for symbol in inst.ids if self.invalid_definitions else ():
            if symbol is inst.result:
                continue
            if symbol in self.invalid_definitions and _get_reported_symbol(diagnostic, inst) in (None, symbol):
                return self.invalid_definitions[symbol]
            if symbol.info not in self._id_root_causes:
                self._id_root_causes[symbol.info] = self._find_type_root_cause(symbol.declared_type or symbol.type)
            if (root := self._id_root_causes[symbol.info]) is not None:
                return root
        return None

    def _find_type_root_cause(self, type: Type) -> int | None:
        """Return the root cause of the first invalid type in `type`, including itself.

        A type is declared after its constituents, so later root causes cannot change a memoized result.
        """
        root_causes = self._type_root_causes
        stack = [type]
        while stack:
            constituents = [operand for operand in stack[-1].operands if isinstance(operand, Type)]
            if unvisited := [constituent for constituent in constituents if constituent not in root_causes]:
                stack += unvisited
                continue
            current = stack.pop()
            own_root_cause = self.invalid_definitions.get(current.symbol) if current.symbol else None
            candidates = (own_root_cause, *map(root_causes.get, constituents))
            root_causes[current] = next((root for root in candidates if root is not None), None)
        return root_causes[type]
