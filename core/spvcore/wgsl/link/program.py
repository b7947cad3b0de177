"""Selects and orders the declarations of the program, and finds the directives that they need."""

from collections.abc import Sequence
from contextlib import suppress

from ...grammar.names import StorageClass
from ...model import TokenSpan, UnresolvedDiagnostic
from ..analysis.features import check_module_features
from ..analysis.float_controls import check_float_controls
from ..analysis.spec_ids import group_by_spec_id
from ..ast.declarations import Attribute, FunctionDeclaration
from ..errors import LIMIT, TranslationError
from ..globals.definitions import translate_constant
from ..globals.names import get_global_name
from ..interface import LinkedProgram, check_requirements, find_enable_extensions
from ..memory.variables import declare_global_variable
from ..printer import print_declaration
from ..query import QueryDatabase, ResultCache, query
from .checks import check_binding_collisions, check_recursion, check_uniformity
from .entry_points import index_users, link_entry_points, restore_entry_point_name
from .references import resolve_references
from .rejections import add_related_declarations, deduplicate_by_cause, drop_stage_consequences
from .units import TranslatedUnits, get_unit_function


def link_program(database: QueryDatabase, units: TranslatedUnits, cache: ResultCache) -> LinkedProgram:
    """`units` were translated in the current request. `cache` has the results of earlier calls."""
    selected = units.select_units(cache)
    translations = [units.translations[unit] for unit in selected]
    functions = [translation.declaration for translation in translations]
    program = _link_declarations(database, functions, cache)

    source_functions = set(filter(None, map(get_unit_function, selected)))
    diagnostics = [*units.diagnostics, *(one for translation in translations for one in translation.diagnostics)]
    diagnostics += [*check_module_features(database), *check_float_controls(database)]
    diagnostics += check_recursion(database, source_functions)
    diagnostics += cache.get_result(check_binding_collisions, program.resources, program.users)
    if len({function.name for function in functions}) < len(functions):
        message = "Two specializations of a function would have the same name; rename a variable that is passed to it"
        diagnostics.append(UnresolvedDiagnostic(LIMIT, message, TokenSpan(None)))
    has_errors = any(diagnostic.code.severity == "error" for diagnostic in diagnostics)
    disabled_rules, uniformity_diagnostics = check_uniformity(database, source_functions, has_errors)
    if (target := database.options.target_env) and target.is_webgpu:
        diagnostics += check_requirements(database, program, cache)
    diagnostics = drop_stage_consequences(database, [*diagnostics, *uniformity_diagnostics])
    notes = [note for declaration in program.declarations for note in declaration.notes]
    distinct = cache.get_result(deduplicate_by_cause, [*diagnostics, *notes])
    return program._replace(diagnostics=add_related_declarations(database, distinct), disabled_rules=disabled_rules)


def _link_declarations(
    database: QueryDatabase, functions: Sequence[FunctionDeclaration], cache: ResultCache
) -> LinkedProgram:
    """Return `functions` with the other declarations that they and the host need. The result is not checked."""
    host_visible_names = _declare_host_visible_names(database)
    available = {declaration.name: declaration for declaration in database.iter_declarations()}
    references = resolve_references(database, functions, available, host_visible_names, cache)
    global_declarations = list(map(available.__getitem__, references.names))

    printed = cache.map_results(print_declaration, [*global_declarations, *functions])
    used = cache.get_result(_unite_uses, [one.references for one in printed], [one.attributes for one in printed])
    renamed = cache.map_results(restore_entry_point_name, functions, used)
    by_old_name = {old.name: new for old, new in zip(functions, renamed, strict=True) if old.interface}
    entry_points = list(by_old_name.values())
    pipeline_names = [references.pipeline_names.get(name, []) for name in by_old_name]
    return LinkedProgram(
        diagnostics=(),
        declarations=[*global_declarations, *renamed],
        extensions=find_enable_extensions(used),
        entry_points=link_entry_points(entry_points, pipeline_names, available, cache),
        resources=[declaration for declaration in global_declarations if declaration.interface],
        users=cache.get_result(index_users, [one.name for one in entry_points], pipeline_names),
    )


def _unite_uses(references: list[frozenset[str]], attributes: list[frozenset[Attribute]]) -> set[str | Attribute]:
    return set[str | Attribute]().union(*references, *attributes)


@query
def _declare_host_visible_names(database: QueryDatabase) -> frozenset[str]:
    """Return what is declared even if it is unused, as the host may refer to it. What WGSL lacks is omitted."""
    if database.options.entry_point is not None:
        return frozenset()
    constants = [symbol for group in group_by_spec_id(database).values() for symbol in group]
    excluded = set(database.find_variables(StorageClass.Input, StorageClass.Output, StorageClass.Private))
    variables = [variable for variable in database.find_variables() if variable not in excluded]
    for symbols, declare_symbol in ((constants, translate_constant), (variables, declare_global_variable)):
        for symbol in symbols:
            with suppress(TranslationError):
                declare_symbol(database, symbol)
    return frozenset(get_global_name(database, symbol) for symbol in (*constants, *variables))
