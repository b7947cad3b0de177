"""Leaves one error for each cause of rejection, and points it at the declarations that have to change."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice

from ...grammar import Op
from ...model import Instruction, Symbol, TokenSpan, Type, UnresolvedDiagnostic
from ...model.pointers import find_root_pointer
from ...support.diagnostics import INTERNAL_ERROR
from ..analysis.built_ins import STAGE_NAMES
from ..analysis.modes import find_stage_error
from ..errors import MALFORMED, UNSUPPORTED_BUILT_IN, UNSUPPORTED_RESOURCE, UNSUPPORTED_TYPE
from ..memory.varyings import POINT_SIZE
from ..query import QueryDatabase, query
from ..unsupported import Feature

_MAX_RELATED_COUNT = 8

type _RelatedLocation = tuple[TokenSpan, str]


def reject_unsupported_stages(database: QueryDatabase) -> list[UnresolvedDiagnostic]:
    """If WGSL lacks the stage of every entry point, return the errors that `drop_stage_consequences` would leave."""
    if not _collect_execution_models(database).isdisjoint(STAGE_NAMES):
        return []
    errors = filter(None, map(find_stage_error, database.find_by_opcode(Op.EntryPoint)))
    return deduplicate_by_cause(error.reason.to_diagnostic() for error in errors)


def deduplicate_by_cause(diagnostics: Iterable[UnresolvedDiagnostic]) -> list[UnresolvedDiagnostic]:
    first: dict[Hashable, UnresolvedDiagnostic] = {}
    for diagnostic in sorted(diagnostics, key=lambda diagnostic: (diagnostic.span.sort_key, diagnostic.message)):
        first.setdefault(diagnostic.cause or (diagnostic.message, diagnostic.span), diagnostic)
    return list(first.values())


def drop_stage_consequences(
    database: QueryDatabase, diagnostics: Sequence[UnresolvedDiagnostic]
) -> list[UnresolvedDiagnostic]:
    """Drop what is reported about code that only runs in stages which WGSL lacks, as the stage is the cause."""
    models = _collect_execution_models(database)
    if models <= STAGE_NAMES.keys():
        return list(diagnostics)

    def is_consequence(diagnostic: UnresolvedDiagnostic) -> bool:
        inst = diagnostic.span.instruction
        if inst is None or inst.op == Op.EntryPoint or diagnostic.code in (MALFORMED, INTERNAL_ERROR):
            return False
        is_variable = inst.op == Op.Variable and not inst.function
        functions = database.get_referrers(inst.result) if is_variable and inst.result else [inst.function]
        return (database.get_execution_models(functions) or models).isdisjoint(STAGE_NAMES)

    return [diagnostic for diagnostic in diagnostics if not is_consequence(diagnostic)]


@query
def _collect_execution_models(database: QueryDatabase) -> frozenset[str]:
    return frozenset(entry.operands[0] for entry in database.find_by_opcode(Op.EntryPoint))


def add_related_declarations(
    database: QueryDatabase, diagnostics: Iterable[UnresolvedDiagnostic]
) -> list[UnresolvedDiagnostic]:
    return [one if one.code.severity == "hint" else _add_declarations(database, one) for one in diagnostics]


def _add_declarations(database: QueryDatabase, diagnostic: UnresolvedDiagnostic) -> UnresolvedDiagnostic:
    if diagnostic.related or not (inst := diagnostic.span.instruction):
        return diagnostic
    related = (one for one in _iter_declarations(database, diagnostic, inst) if one[0].instruction is not inst)
    return diagnostic._replace(related=tuple(islice(related, _MAX_RELATED_COUNT)))


def _iter_declarations(
    database: QueryDatabase, diagnostic: UnresolvedDiagnostic, inst: Instruction
) -> Iterator[_RelatedLocation]:
    feature, code = diagnostic.cause, diagnostic.code
    if isinstance(feature, Feature) and (has_type := feature.has_type):

        def needs_feature(type: Type) -> bool:
            return not type.innermost.is_struct and any(map(has_type, type.contained_types))

        # With no member or variable of the type, its values are computed, as from an address.
        types = (type.symbol for type in (inst.type, *(one.type for one in inst.ids)) if needs_feature(type))
        yield from list(_iter_holders(database, needs_feature)) or _iter_definitions(filter(None, types))
    elif code in (UNSUPPORTED_TYPE, UNSUPPORTED_RESOURCE) and inst.result and (declared := inst.result.declared_type):
        yield from _iter_holders(database, lambda type: type == declared)
    elif inst.function and (code in (UNSUPPORTED_BUILT_IN, POINT_SIZE) or inst.op == Op.ImageTexelPointer):
        yield from _iter_definitions(find_root_pointer(one) for one in inst.ids if one.type.is_pointer)


def _iter_definitions(symbols: Iterable[Symbol]) -> Iterator[_RelatedLocation]:
    """Yield the definition of each of `symbols` that is at module level."""
    for symbol in dict.fromkeys(symbols):
        if symbol.definition and not symbol.definition.function:
            yield TokenSpan.from_result(symbol.definition), f"{symbol.name} is declared here"


def _iter_holders(database: QueryDatabase, is_rejected: Callable[[Type], bool]) -> Iterator[_RelatedLocation]:
    """Yield the struct members, and then the variables, whose type or element type `is_rejected`."""

    def is_holder_type(type: Type) -> bool:
        element = type.innermost
        return any(map(is_rejected, (type, element, element.element if element.op == Op.TypeSampledImage else element)))

    for inst in database.find_by_opcode(Op.TypeStruct):
        members = inst.result.declared_type.members if inst.result else ()
        for index, member in enumerate(members):
            if inst.result and is_holder_type(member):
                span = TokenSpan(inst, inst.template.operands[index].token_index)
                yield span, f"member {index} of {inst.result.name} has this type"
    for inst in database.find_by_opcode(Op.Variable, Op.UntypedVariableKHR):
        if inst.result and is_holder_type(inst.type.pointee or inst.type):
            yield TokenSpan.from_result(inst), f"{inst.result.name} has this type"
