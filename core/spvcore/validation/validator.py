"""Keeps the diagnostics of all rules up to date, by rerunning only the rules that an edit invalidates.

A *check unit* is an instruction or a module rule; diagnostics and dependencies are stored per unit. `rule_cache` says
which rules an instruction can skip.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import chain

from ..config.environments import LATEST_VERSION
from ..grammar import CORE, Version, activate_grammar, get_core_set
from ..model import (
    ChangeKind,
    Changes,
    DependencyIndex,
    IdInfo,
    Instruction,
    Module,
    TokenSpan,
    UnresolvedDiagnostic,
)
from ..model.incremental.changes import MEMORY_MODEL, SETTINGS, Dependency
from ..support.diagnostics import INTERNAL_ERROR, FixHint
from ..syntax.expected_operands import EXTENDED_OPS
from .base_context import RuleAborted
from .registry import ModuleRule, Rule, get_grammar_rules, get_module_rules, get_rules
from .rule_cache import RuleCache, RuleCacheEntry, RuleCacheKey, active_cache
from .ssa import check_ssa, get_backward_references, has_ssa_error
from .views import InstructionView, RuleContext

STEP_SIZE = 200
"""The number of instructions that one step checks, in about a millisecond."""

_FULL_REVALIDATION_RATIO = 0.7
"""The fraction of changed instructions above which all are rechecked, as source order has better memory locality."""
_RULE_CACHE_SLACK = 1000
"""Entries allowed beyond two per instruction. Keys keep obsolete types alive, so a larger cache is cleared."""

_CheckUnit = Instruction | ModuleRule
_AnyRule = Callable[..., None]


@dataclass(eq=False)
class _RuleRun:
    """The combined result of running some rules on one check unit."""

    diagnostics: list[UnresolvedDiagnostic]
    dependencies: set[Dependency]
    uncacheable_rules: list[_AnyRule]
    """The rules that reported a diagnostic or made a tracked read."""
    id_dependent_rules: list[_AnyRule]
    """Those rules, and the ones that read an IdInfo."""
    tested_features: frozenset[str] = frozenset()


class Validator:
    def __init__(self, module: Module) -> None:
        """Listen to `module`, which must not have run its pending updates yet."""
        self._module = module
        self._context = RuleContext(module)
        self._diagnostics: dict[_CheckUnit, list[UnresolvedDiagnostic]] = {}
        self._dependency_index: DependencyIndex[_CheckUnit] = DependencyIndex()
        self._rule_cache = RuleCache()
        self._shared_cache = active_cache.get()
        self._signatures: dict[IdInfo, int] | None = None
        self._feature_readers: defaultdict[str, set[tuple[str, object]]] = defaultdict(set)
        """By capability or extension, the opcode and `validation_cache_key` of the templates whose rules tested it."""
        self._pending: dict[Instruction, None] = {}
        """An ordered set that is popped from the end, so that the latest edit is checked first."""
        self._pending_module_rules = dict.fromkeys(get_module_rules())
        self.check_count = 0
        """How many times an instruction or a module rule has been checked."""
        module.listeners.append(self._queue_changes)

    @property
    def pending_count(self) -> int:
        return len(self._pending) + len(self._pending_module_rules)

    @property
    def diagnostics(self) -> Iterable[UnresolvedDiagnostic]:
        """The diagnostics of the units that are not pending, in arbitrary order."""
        queues = self._pending, self._pending_module_rules
        current = (
            reported for unit, reported in self._diagnostics.items() if not any(unit in queue for queue in queues)
        )
        return chain.from_iterable(current if self.pending_count else self._diagnostics.values())

    def prioritize_instructions(self, instructions: Iterable[Instruction]) -> None:
        """Check the pending ones among `instructions` next."""
        for inst in instructions:
            if inst in self._pending:
                self._pending[inst] = self._pending.pop(inst)

    def run_step(self, size: int = STEP_SIZE) -> None:
        """Check up to `size` pending instructions, or else one module rule. The module must be up to date."""
        activate_grammar(self._module.grammar_directory)
        if self._pending:
            self._check_instructions(min(size, len(self._pending)))
        elif self._pending_module_rules:
            rule = self._pending_module_rules.popitem()[0]
            self.check_count += 1
            run = self._run_rules((rule,), (self._context,), None)
            while self._context.feature_reads:
                run.dependencies.add((ChangeKind.FEATURE, self._context.feature_reads.pop()))
            self._store_result(rule, run.diagnostics, run.dependencies)

    def _queue_changes(self, changes: Changes) -> None:
        removed = changes[ChangeKind.REMOVED]
        self._dependency_index.remove_dependents(removed)
        for inst in removed:
            self._diagnostics.pop(inst, None)
            self._pending.pop(inst, None)
        if self._shared_cache:
            self._context = RuleContext(self._module)
            self._rule_cache = self._shared_cache.get_cache(self._module)
            self._signatures = self._shared_cache.compute_signatures(self._module)
            self._queue_all_units()
            return
        has_global_change = not changes[ChangeKind.MODULE].isdisjoint((MEMORY_MODEL, SETTINGS))
        if has_global_change:
            self._context = RuleContext(self._module)
            self._rule_cache = RuleCache()
            self._feature_readers.clear()
        changes = self._context.invalidate_queries(changes)
        if changes[ChangeKind.FEATURE]:
            self._queue_feature_readers(changes[ChangeKind.FEATURE])
        changed_count = len(changes[ChangeKind.INSTRUCTION])
        if has_global_change or changed_count > _FULL_REVALIDATION_RATIO * len(self._module.instructions):
            self._queue_all_units()
            return
        for unit in self._dependency_index.find_invalidated(changes):
            if isinstance(unit, Instruction):
                self._pending[unit] = None
            else:
                self._pending_module_rules[unit] = None
        self._pending.update(dict.fromkeys(changes[ChangeKind.INSTRUCTION]))

    def _queue_all_units(self) -> None:
        self._pending = dict.fromkeys(self._module.instructions)
        self._pending_module_rules = dict.fromkeys(get_module_rules())

    def _queue_feature_readers(self, features: set[str]) -> None:
        """Queue the instructions whose rules tested one of `features`, and discard their cache entries."""
        readers = {reader for name in features for reader in self._feature_readers.pop(name, ())}
        template_keys = {template_key for _, template_key in readers}
        entries = self._rule_cache.entries
        for key in [key for key in entries if key[0] in template_keys]:
            del entries[key]
        for inst in self._module.find_by_opcode(*{op for op, _ in readers}):
            if inst.template.validation_cache_key in template_keys:
                self._pending[inst] = None

    def _check_instructions(self, count: int) -> None:
        # This loop runs once per instruction of the module, so its attribute lookups are hoisted.
        pop_pending = self._pending.popitem
        get_entry = self._rule_cache.entries.get
        signatures = self._signatures
        module = self._module
        diagnostics = self._diagnostics
        dependencies_by_unit = self._dependency_index.dependencies
        self.check_count += count
        for _ in range(count):
            inst = pop_pending()[0]
            id_keys = [signatures[symbol.info] for symbol in inst.ids] if signatures else [s.info for s in inst.ids]
            key = (inst.template.validation_cache_key, inst.layout_state, *id_keys)
            entry = get_entry(key) or self._rule_cache.find_entry(key)
            if entry is None:
                self._check_and_cache(inst, key)
            elif has_ssa_error(inst, entry.backward_references, module):
                self._check_instruction(inst, (check_ssa, *entry.rules))
            elif entry.rules:
                self._check_instruction(inst, entry.rules)
            elif inst in diagnostics or inst in dependencies_by_unit:
                self._store_result(inst, [], set())

    def _check_and_cache(self, inst: Instruction, key: RuleCacheKey) -> None:
        cache = self._rule_cache
        if not self._shared_cache and len(cache.entries) > 2 * len(self._module.instructions) + _RULE_CACHE_SLACK:
            cache.entries.clear()
        coarse_key = (key[0], key[1], *[symbol.info.category for symbol in inst.ids])
        if inst.op in EXTENDED_OPS and not inst.template.is_malformed:
            # The set selects the rules.
            coarse_key += (inst.operands[0].info.imported_set,)
        coarse_entry = cache.find_entry(coarse_key)
        entry = coarse_entry or RuleCacheEntry(_get_instruction_rules(inst), get_backward_references(inst), frozenset())
        references = entry.backward_references
        is_ssa_invalid = has_ssa_error(inst, references, self._module)
        run = self._check_instruction(inst, (check_ssa, *entry.rules) if is_ssa_invalid else entry.rules)
        if is_ssa_invalid:
            # check_ssa depends on the instruction's position, so no entry lists it.
            run.uncacheable_rules = [rule for rule in run.uncacheable_rules if rule is not check_ssa]
            run.id_dependent_rules = [rule for rule in run.id_dependent_rules if rule is not check_ssa]
        features = entry.tested_features | run.tested_features if run.tested_features else entry.tested_features
        if coarse_entry is None:
            cache.add_entry(coarse_key, RuleCacheEntry(tuple(run.id_dependent_rules), references, features))
        cache.add_entry(key, RuleCacheEntry(tuple(run.uncacheable_rules), references, features))

    def _check_instruction(self, inst: Instruction, rules: Iterable[Rule]) -> _RuleRun:
        """Run `rules` on `inst`, and store the result."""
        context = self._context
        view = InstructionView(inst, context)
        run = self._run_rules(rules, (view, context), inst)
        view.release_operands()
        if context.feature_reads:
            run.tested_features = frozenset(context.feature_reads)
            context.feature_reads.clear()
            for name in run.tested_features:
                self._feature_readers[name].add((inst.op, inst.template.validation_cache_key))
        run.dependencies.discard((ChangeKind.INSTRUCTION, inst))
        self._store_result(inst, run.diagnostics, run.dependencies)
        return run

    def _store_result(
        self, unit: _CheckUnit, diagnostics: list[UnresolvedDiagnostic], dependencies: set[Dependency]
    ) -> None:
        if diagnostics:
            self._diagnostics[unit] = diagnostics
        else:
            self._diagnostics.pop(unit, None)
        if self._shared_cache:
            return
        if dependencies:
            self._dependency_index.set_dependencies(unit, dependencies)
        elif unit in self._dependency_index.dependencies:
            self._dependency_index.remove_dependent(unit)

    def _run_rules(
        self, rules: Iterable[_AnyRule], arguments: tuple[object, ...], inst: Instruction | None
    ) -> _RuleRun:
        context = self._context
        run = _RuleRun([], set(), [], [])
        # Most rules neither report nor make a tracked read, so they reuse these containers.
        context.diagnostics, context.dependencies = [], set()
        for rule in rules:
            context.has_read_version = context.has_read_absent_feature = context.has_read_id_info = False
            try:
                rule(*arguments)
            except RuleAborted:
                pass
            except Exception as error:
                message = f"Internal error in spvls: the rule {rule.__name__} raised {error!r}"
                context.diagnostics.append(
                    UnresolvedDiagnostic(INTERNAL_ERROR, message, TokenSpan(inst), cause=message)
                )
            if not (context.dependencies or context.diagnostics):
                if context.has_read_id_info:
                    run.id_dependent_rules.append(rule)
                continue
            run.uncacheable_rules.append(rule)
            run.id_dependent_rules.append(rule)
            run.dependencies |= context.dependencies
            if reported := context.diagnostics:
                if context.has_read_version and self._is_latest_version_assumed():
                    reported = self._add_version_notes(reported, rule, arguments, inst, run.dependencies)
                rank = len(run.diagnostics) + 1
                run.diagnostics += [diagnostic._replace(rank=rank) for diagnostic in reported] if inst else reported
                context.diagnostics = []
            context.dependencies = set()
        return run

    def _is_latest_version_assumed(self) -> bool:
        """False during the reruns of `_add_version_notes`."""
        return self._module.settings.is_version_assumed and self._context.assumed_version == LATEST_VERSION

    def _add_version_notes(
        self,
        diagnostics: list[UnresolvedDiagnostic],
        rule: _AnyRule,
        arguments: tuple[object, ...],
        inst: Instruction | None,
        dependencies: set[Dependency],
    ) -> list[UnresolvedDiagnostic]:
        """Annotate the `diagnostics` that only the assumed version causes, by rerunning `rule` under older versions.

        The reads of those runs are added to `dependencies`.
        """
        allowing_versions: dict[TokenSpan, Version] = {}
        for minor in range(LATEST_VERSION.minor):
            self._context.assumed_version = version = Version(1, minor)
            rerun = self._run_rules((rule,), arguments, inst)
            dependencies |= rerun.dependencies
            remaining = {diagnostic.span for diagnostic in rerun.diagnostics}
            allowing_versions |= {
                diagnostic.span: version for diagnostic in diagnostics if diagnostic.span not in remaining
            }
        self._context.assumed_version = LATEST_VERSION
        return [
            _add_version_note(diagnostic, allowing_versions[diagnostic.span])
            if diagnostic.span in allowing_versions
            else diagnostic
            for diagnostic in diagnostics
        ]


def _get_instruction_rules(inst: Instruction) -> tuple[Rule, ...]:
    template = inst.template
    if get_core_set() is not CORE:
        if template.spec and template.spec.is_added:
            return get_grammar_rules()
        if template.has_added_operand:
            return get_rules(None)
    imported = inst.operands[0].info.imported_set if inst.op in EXTENDED_OPS and not template.is_malformed else None
    return get_rules(inst.op, imported and imported.name, template.extended and template.extended.name)


def _add_version_note(diagnostic: UnresolvedDiagnostic, version: Version) -> UnresolvedDiagnostic:
    note = (
        f". SPIR-V {LATEST_VERSION} was assumed, as no header states a version; `; Version: {version}` would allow this"
    )
    return diagnostic._replace(
        message=diagnostic.message + note, fix_hints=(*diagnostic.fix_hints, FixHint("version", str(version)))
    )
