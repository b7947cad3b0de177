"""Spelling suggestions for undefined ids. They depend on all other ids, so they are computed only for display."""

from collections.abc import Iterable, Iterator

from ...model import Instruction, Module, Symbol, UnresolvedDiagnostic
from ...model.sections import Section
from ...support.diagnostics import FixHint
from ...support.messages import find_closest_match, format_suggestion
from ..checks.undefined_ids import UNDEFINED_ID

_SEARCH_RADIUS = 100
_MAX_SUGGESTION_COUNT = 20


def add_suggestions(diagnostics: Iterable[UnresolvedDiagnostic], module: Module) -> Iterator[UnresolvedDiagnostic]:
    """Yield `diagnostics`, with suggestions on only the first few undefined ids: many are unlikely to be typos."""
    remaining_count = _MAX_SUGGESTION_COUNT
    for diagnostic in diagnostics:
        symbol, user = diagnostic.cause, diagnostic.span.instruction
        if remaining_count and diagnostic.code is UNDEFINED_ID and isinstance(symbol, Symbol) and user:
            remaining_count -= 1
            diagnostic = _add_suggestion(diagnostic, symbol, user, module)
        yield diagnostic


def _add_suggestion(
    diagnostic: UnresolvedDiagnostic, symbol: Symbol, user: Instruction, module: Module
) -> UnresolvedDiagnostic:
    # Edit distance is meaningless between numeric ids.
    suggestion = None
    if not symbol.name[1:].isdigit():
        candidates = _find_candidates(module.source.get_index(user), module)
        suggestion = find_closest_match(
            symbol.name,
            [other.name for other in candidates if _is_plausible_replacement(other, user, diagnostic.span.token_index)],
        )
    fix_hints: tuple[FixHint, ...] = (FixHint("declare", symbol.name),)
    if suggestion:
        fix_hints = (FixHint("replace", suggestion), *fix_hints)
    return diagnostic._replace(message=diagnostic.message + format_suggestion(suggestion), fix_hints=fix_hints)


def _is_plausible_replacement(symbol: Symbol, user: Instruction, token_index: int | None) -> bool:
    """Return whether `symbol` suits the operand. In a block, only the Result Type is likely to be a type."""
    is_type = symbol.definition is not None and symbol.definition.declares_type
    if user.template.result_type and user.template.result_type.token_index == token_index:
        return is_type
    return symbol is not user.result and not (is_type and user.block)


def _find_candidates(index: int, module: Module) -> list[Symbol]:
    """Return the defined ids that occur near instruction `index`, then those of the module's first declarations."""
    instructions = module.instructions
    declarations_start = max(0, module.sections.find(Section.DECLARATIONS))
    nearby = [
        *reversed(instructions[max(0, index - _SEARCH_RADIUS) : index]),
        *instructions[index + 1 : index + _SEARCH_RADIUS],
        *instructions[declarations_start : declarations_start + 2 * _SEARCH_RADIUS],
    ]
    return list({symbol: None for inst in nearby for symbol in inst.ids if symbol.definition})
