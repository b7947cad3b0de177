"""Finds and translates the units of a module.

Terms:
    unit: an entry point, or a specialization of a function.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set

from ...grammar import Op
from ...model import Function, Instruction, TokenSpan, UnresolvedDiagnostic, get_entry_function
from ...support.diagnostics import Code
from ...support.graphs import compute_postorder
from ...support.messages import format_list, truncate_text
from ..analysis.usage import has_body
from ..errors import LIMIT, ErrorReason, TranslationError
from ..globals.specializations import MAX_SPECIALIZATION_COUNT, FunctionSpecialization
from ..lower.functions import TranslatedFunction, translate_entry_point, translate_function
from ..query import QueryDatabase, ResultCache, query
from ..query.entry_point_filter import EntryPointFilter

type Unit = FunctionSpecialization | Instruction

UNKNOWN_ENTRY_POINT = Code("wgsl-unknown-entry-point", "--entry-point names no entry point of the module.")

_TOO_MANY_SPECIALIZATIONS = (
    f"This function is called with over {MAX_SPECIALIZATION_COUNT:,} combinations of pointer arguments, each of which "
    "needs its own copy in WGSL; pass values instead"
)


def get_unit_function(unit: Unit) -> Function | None:
    return unit.function if isinstance(unit, FunctionSpecialization) else get_entry_function(unit)


def _get_unit_instruction(unit: Unit) -> Instruction:
    return unit.function.header if isinstance(unit, FunctionSpecialization) else unit


def _describe_unknown_entry_point(entry_point_filter: EntryPointFilter) -> UnresolvedDiagnostic:
    entries = sorted(inst for inst in entry_point_filter.hidden_globals if inst.op == Op.EntryPoint)
    names = dict.fromkeys(f"'{truncate_text(entry.operands[2])}'" for entry in entries)
    advice = f"set --entry-point to {format_list(names)}" if names else "remove --entry-point, as it has none"
    message = f"The module has no entry point named '{truncate_text(entry_point_filter.name or '')}'; {advice}"
    return UnresolvedDiagnostic(UNKNOWN_ENTRY_POINT, message, TokenSpan(next(iter(entries), None)))


@query
def _find_entry_points(database: QueryDatabase) -> list[Instruction]:
    return database.find_by_opcode(Op.EntryPoint)


@query
def _find_uncalled_functions(database: QueryDatabase) -> list[Function]:
    """Return the functions that no entry point names and no other function calls, in text order."""
    entry_functions = set(map(get_entry_function, database.find_by_opcode(Op.EntryPoint)))
    return [
        function
        for function in database.find_functions()
        if function not in entry_functions
        if not (symbol := function.header.result) or database.get_referrers(symbol) <= {function}
    ]


class TranslatedUnits:
    def __init__(self, database: QueryDatabase) -> None:
        self.translations: dict[Unit, TranslatedFunction] = {}
        self.diagnostics: list[UnresolvedDiagnostic] = []
        """Of the units that have no translation at all."""
        self.is_complete = False
        self._database = database
        self._required: set[Unit] = set()
        self._specialization_counts = Counter[Function]()

    def iter_steps(self) -> Iterator[None]:
        """Translate the entry points and then the functions that nothing calls, yielding after each unit."""
        database = self._database
        entries = _find_entry_points(database)
        if not entries and database.entry_point_filter.name is not None:
            self.diagnostics.append(_describe_unknown_entry_point(database.entry_point_filter))
        yield from self._translate_call_trees(entries)
        self._required = set(self.translations)
        for function in _find_uncalled_functions(database):
            if has_body(database, function):
                yield from self._translate_call_trees([FunctionSpecialization(function)])
        if not entries:
            self._required = set(self.translations)
        self.is_complete = True

    def _translate_call_trees(self, roots: Iterable[Unit]) -> Iterator[None]:
        worklist = list(roots)
        while worklist:
            unit = worklist.pop()
            if unit in self.translations:
                continue
            try:
                if isinstance(unit, Instruction):
                    translation = translate_entry_point(self._database, unit)
                else:
                    self._specialization_counts[unit.function] += 1
                    if self._specialization_counts[unit.function] > MAX_SPECIALIZATION_COUNT:
                        reason = ErrorReason(LIMIT, _TOO_MANY_SPECIALIZATIONS, unit.function.header)
                        self.diagnostics.append(reason.to_diagnostic())
                        return
                    translation = translate_function(self._database, unit)
                self.translations[unit] = translation
                worklist += translation.callees
            except TranslationError as error:
                self.diagnostics.append(error.reason.to_diagnostic(_get_unit_instruction(unit)))
            yield

    def select_units(self, cache: ResultCache) -> list[Unit]:
        """Return the units to print, callees first. One that no entry point needs is omitted if it has an error."""
        translations = self.translations
        names = {unit: translation.declaration.name for unit, translation in translations.items()}
        callees = {unit: translation.callees for unit, translation in translations.items()}
        failed = {unit for unit, translation in translations.items() if translation.diagnostics}
        return cache.get_result(_order_units, names, callees, self._required, failed - self._required)


def _order_units(
    names: Mapping[Unit, str], callees: Mapping[Unit, Iterable[Unit]], required: Set[Unit], omitted: Set[Unit]
) -> list[Unit]:
    """A unit that is not `required` is also omitted if one of its callees is."""

    def get_sort_key(unit: Unit) -> tuple[bool, int, str]:
        return isinstance(unit, Instruction), _get_unit_instruction(unit).order_key, names[unit]

    def get_successors(unit: Unit | None) -> Iterable[Unit]:
        return sorted(names, key=get_sort_key) if unit is None else filter(names.__contains__, callees[unit])

    selected: dict[Unit, None] = {}
    for unit in filter(None, compute_postorder(None, get_successors)):
        if unit in required or (unit not in omitted and all(callee in selected for callee in callees[unit])):
            selected[unit] = None
    return list(selected)
