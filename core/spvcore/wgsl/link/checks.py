"""Checks that need the whole linked program."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

from ...model import Function, TokenSpan, UnresolvedDiagnostic
from ...support.diagnostics import INTERNAL_ERROR, Code, FixHint
from ...support.messages import format_list
from ..analysis.recursion import find_recursive_calls
from ..analysis.uniformity import UniformityRule, UniformityViolation, analyze_uniformity, find_affected_functions
from ..ast.declarations import Declaration
from ..errors import TranslationError
from ..query import QueryDatabase

RECURSION = Code("wgsl-recursion", "A function calls itself, directly or through others, which WGSL forbids.")
BINDING_COLLISION = Code("wgsl-binding-collision", "Two resources would have the same group and binding.")
UNIFORMITY_UNCHECKED = Code(
    "wgsl-uniformity", "WGSL's uniformity analysis is turned off, since it would reject the shader.", "warning"
)


def check_recursion(database: QueryDatabase, functions: Collection[Function]) -> Iterator[UnresolvedDiagnostic]:
    message = "WGSL has no recursion, and this call leads back to its own function; rewrite it as a loop"
    for call in find_recursive_calls(database):
        if call.function in functions:
            yield UnresolvedDiagnostic(RECURSION, message, TokenSpan(call))


def check_binding_collisions(
    declarations: Iterable[Declaration], users: Mapping[str, Sequence[str]]
) -> list[UnresolvedDiagnostic]:
    """The author may give one binding to resources that no entry point uses together, but the translator may not."""
    by_binding: dict[tuple[int, int], list[tuple[Declaration, Mapping[str, Any]]]] = defaultdict(list)
    # These two spare most declarations the scan of the earlier ones.
    users_by_binding: dict[tuple[int, int], set[str]] = defaultdict(set)
    moved_bindings: set[tuple[int, int]] = set()
    diagnostics = []
    for declaration in declarations:
        binding = declaration.interface
        if not binding or "binding" not in binding:
            continue
        key = binding["group"], binding["binding"]
        if binding["moved_by"]:
            moved_bindings.add(key)
        earlier, own_users = by_binding[key], set(users.get(declaration.name, ()))
        may_collide = key in moved_bindings or not own_users.isdisjoint(users_by_binding[key])
        users_by_binding[key] |= own_users
        for other, other_binding in earlier if may_collide else ():
            is_moved = binding["origin"] != other_binding["origin"]
            flags = [*binding["moved_by"], *other_binding["moved_by"]] if is_moved else []
            if flags or not own_users.isdisjoint(users.get(other.name, ())):
                where = f"group {binding['group']}, binding {binding['binding']}"
                advice = f"choose another {format_list(dict.fromkeys(flags))}" if flags else "change one Binding"
                collision = UnresolvedDiagnostic(
                    BINDING_COLLISION,
                    f"{declaration.name} and {other.name} would both be at {where}; {advice}",
                    TokenSpan(declaration.origin),
                    ((TokenSpan(other.origin), f"{other.name} comes from here"),),
                    tuple(FixHint("flag", flag) for flag in flags),
                )
                diagnostics.append(collision)
                break
        earlier.append((declaration, binding))
    return diagnostics


def check_uniformity(
    database: QueryDatabase, functions: Set[Function], has_errors: bool
) -> tuple[list[UniformityRule], list[UnresolvedDiagnostic]]:
    """Return the rules to turn off, with a warning for each, and an error for each function that cannot be analyzed.

    If `has_errors`, the cause of such a failure is already reported at its own line.
    """
    violations: dict[UniformityRule, list[UniformityViolation]] = {rule: [] for rule in UniformityRule}
    diagnostics = []
    affected = [(one, rule) for rule in violations for one in find_affected_functions(database, rule) & functions]
    for function, rule in affected:
        try:
            if requirements := analyze_uniformity(database, function, rule):
                violations[rule] += requirements.violations
        except TranslationError as error:
            if not has_errors or error.reason.code is INTERNAL_ERROR:
                diagnostics.append(error.reason.to_diagnostic(function.header))
    disabled_rules = [rule for rule in (UniformityRule.DERIVATIVE, UniformityRule.SUBGROUP) if violations[rule]]
    for rule in disabled_rules:
        inst, source = min(violations[rule])
        message = f"WGSL cannot prove that this is in uniform control flow, so its {rule} check is turned off"
        related = ((TokenSpan(source), "it depends on this"),)
        diagnostics.append(UnresolvedDiagnostic(UNIFORMITY_UNCHECKED, message, TokenSpan(inst), related))
    return disabled_rules, diagnostics
