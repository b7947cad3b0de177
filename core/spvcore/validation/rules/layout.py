"""The logical layout of a module (SPIR-V 2.4): each instruction is in its section, and the sections are in order.

Consecutive misplaced instructions are one error, which is reported at the first of them.
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ...grammar import Op
from ...model import is_debug_or_non_semantic_set
from ...model.sections import (
    FUNCTION_END_OPS,
    FUNCTION_START_OPS,
    MODULE_LEVEL_SECTION,
    MODULE_OR_FUNCTION_LEVEL_OPS,
    SECTION_OUTSIDE_FUNCTIONS,
    LayoutState,
    Section,
)
from ...support.diagnostics import Code, FixHint
from ...syntax.templates import UNKNOWN_OP
from ..checks.neighbors import find_first_unskipped, is_debug_info, iter_following, iter_preceding
from ..checks.section_order import (
    LAYOUT_ORDER,
    SECTION_TITLES,
    SectionRun,
    are_sections_ordered,
    find_ordered_runs,
    find_section_runs,
)
from ..registry import module_rule, rule
from ..specification import report_violation
from ..views import DiagnosticSite, InstructionView, RuleContext

MEMORY_MODEL_COUNT = Code(
    "memory-model-count",
    "The module has no OpMemoryModel, or more than one. Exactly one is required, since it selects the addressing "
    "and memory models of the whole module.",
)


_SINGLE_INSTRUCTION_SECTIONS = (Section.MEMORY_MODEL, Section.SAMPLER_ADDRESSING)
_SECTIONLESS_OPS = (Op.Line, Op.NoLine, Op.ExtInst, Op.ExtInstWithForwardRefsKHR)
_BLOCK_ONLY_DECLARATION_OPS = [
    op for op in MODULE_OR_FUNCTION_LEVEL_OPS if op.endswith("INTEL") or op == Op.ConstantPipeStorage
]
_NON_BODY_OPS = frozenset(
    {*MODULE_LEVEL_SECTION, *MODULE_OR_FUNCTION_LEVEL_OPS, *FUNCTION_START_OPS, *FUNCTION_END_OPS}
    | {Op.Label, Op.FunctionParameter, UNKNOWN_OP}
)
"""Opcodes that may appear outside a function, or whose position another rule checks."""


class _Destination(NamedTuple):
    """Where the instructions of `section` belong, as a phrase and as related locations."""

    section: Section
    description: str
    related: list[tuple[DiagnosticSite, str]]


@module_rule
def check_section_order(context: RuleContext) -> None:
    """Report the fewest instructions whose removal leaves the sections in order."""
    if are_sections_ordered(context.sections):
        return
    runs = find_section_runs(context.sections)
    ordered_runs = find_ordered_runs(runs)
    for run in sorted(set(runs) - set(ordered_runs)):
        first = context.get_instruction(run.start)
        destination = _find_destination(run.section, ordered_runs, context)
        destination.related.extend(_iter_conflict_notes(run, ordered_runs, context))
        for inst in _iter_reported_instructions(run, context):
            _report_misplaced(inst, first, destination)


def _iter_conflict_notes(
    run: SectionRun, ordered_runs: list[SectionRun], context: RuleContext
) -> Iterator[tuple[DiagnosticSite, str]]:
    """Yield a note for the first of `ordered_runs` that `run` wrongly precedes, and the first it wrongly follows."""
    for other in ordered_runs:
        if other.start > run.start and other.section < run.section:
            yield context.get_instruction(other.start), f"it cannot precede {SECTION_TITLES[other.section]}"
            break
    for other in ordered_runs:
        if other.start < run.start and other.section > run.section:
            yield context.get_instruction(other.start), f"it cannot follow {SECTION_TITLES[other.section]}"
            break


def _iter_reported_instructions(run: SectionRun, context: RuleContext) -> Iterator[InstructionView]:
    """Yield the instructions of `run` that have a section; for functions and graphs, only the first."""
    for index in range(run.start, run.stop):
        if context.sections[index] and (index == run.start or run.section < Section.FUNCTIONS):
            yield context.get_instruction(index)


def _find_destination(section: Section, ordered_runs: list[SectionRun], context: RuleContext) -> _Destination:
    """Return where `section` is, or would be inserted, among `ordered_runs`."""
    earlier_run = next((run for run in reversed(ordered_runs) if run.section < section), None)
    later_run = next((run for run in ordered_runs if run.section > section), None)
    bounds = []
    if earlier_run:
        bounds.append(f"after {SECTION_TITLES[earlier_run.section]}")
    if later_run:
        bounds.append(f"before {SECTION_TITLES[later_run.section]}")

    related: list[tuple[DiagnosticSite, str]] = []
    if last_run := next((run for run in reversed(ordered_runs) if run.section <= section), None):
        last_index = context.sections.rfind(last_run.section, 0, last_run.stop)
        related.append((context.get_instruction(last_index), "it belongs after this"))
    elif later_run:
        related.append((context.get_instruction(later_run.start), "it belongs before this"))
    return _Destination(section, " and ".join(bounds) or "outside any function", related)


def _report_misplaced(inst: InstructionView, first: InstructionView, destination: _Destination) -> None:
    """Report `inst`. Diagnostics with the same `first` instruction are merged into one."""
    section, description, related = destination
    if section not in _SINGLE_INSTRUCTION_SECTIONS:
        description = f"with {SECTION_TITLES[section]}, {description}"
    message = f"{inst.op} is misplaced: it belongs {description}"
    fix_hint = FixHint("move", section.name)
    cause = LAYOUT_ORDER, first.raw
    inst.context.report(inst, LAYOUT_ORDER, message, related=related, fix_hint=fix_hint, cause=cause)


@rule(MODULE_LEVEL_SECTION)
def check_module_level_position(inst: InstructionView, context: RuleContext) -> None:
    """An instruction of a module-level section must not be inside a function."""
    if not inst.is_in_function or inst.is_malformed:
        return
    section = MODULE_LEVEL_SECTION[inst.op]
    previous = inst.previous
    is_continuation = previous and not previous.is_malformed and MODULE_LEVEL_SECTION.get(previous.op) is section
    if not is_continuation:
        ordered_runs = find_ordered_runs(find_section_runs(context.sections))
        _report_misplaced(inst, inst, _find_destination(section, ordered_runs, context))


@rule()
def check_body_instruction_position(inst: InstructionView, context: RuleContext) -> None:
    """An instruction that belongs in a block must not be at module level."""
    if inst.layout_state is not LayoutState.MODULE_LEVEL or inst.is_malformed or inst.op in _NON_BODY_OPS:
        return
    previous = inst.previous
    is_continuation = previous and not previous.is_in_function and previous.op not in _NON_BODY_OPS
    if not is_continuation:
        message = f"{inst.op} is misplaced: it belongs in a block of a function"
        inst.fail(LAYOUT_ORDER, message, cause=(LAYOUT_ORDER, inst.raw))


@rule(_SECTIONLESS_OPS)
def check_sectionless_position(inst: InstructionView, context: RuleContext) -> None:
    """At module level, OpLine, OpNoLine and non-semantic instructions must not precede the types section."""
    if inst.is_in_function:
        return
    imported_set = inst.imported_set
    if imported_set and not is_debug_or_non_semantic_set(imported_set):
        inst.fail(LAYOUT_ORDER, f"{inst.name} is misplaced: it belongs in a block of a function")
    following = inst.next
    if following is None or following.is_in_function:
        return
    following_section = MODULE_LEVEL_SECTION.get(following.op)
    if following_section is None or following_section >= Section.DECLARATIONS:
        return
    preceding = find_first_unskipped(iter_preceding(inst), lambda other: other.op in _SECTIONLESS_OPS)
    if preceding and (preceding.is_in_function or SECTION_OUTSIDE_FUNCTIONS.get(preceding.op) is Section.DECLARATIONS):
        return  # `preceding` and `following` are out of order, and the error is reported at one of them.
    message = f"{inst.op} is misplaced: it cannot precede {SECTION_TITLES[following_section]}"
    related = [(following, "it belongs after this")]
    inst.fail(LAYOUT_ORDER, message, related=related, fix_hint=FixHint("move", Section.DECLARATIONS.name))


@rule(Op.ExtInst, Op.ExtInstWithForwardRefsKHR)
def check_debug_info_position(inst: InstructionView, context: RuleContext) -> None:
    """A module-level debug information instruction must not follow a function."""
    if inst.is_in_function or not (previous := inst.previous) or previous.op != Op.FunctionEnd:
        return
    for candidate in chain([inst], iter_following(inst)):
        if candidate.is_in_function:
            return
        if is_debug_info(candidate):
            _report_misplaced(candidate, candidate, _Destination(Section.DECLARATIONS, "before the functions", []))
            return


@module_rule
def check_memory_model_count(context: RuleContext) -> None:
    """A module must have exactly one OpMemoryModel."""
    memory_models = context.find_by_opcode(Op.MemoryModel)
    for duplicate in memory_models[1:]:
        related = [(memory_models[0], "first declared here")]
        context.report(duplicate, MEMORY_MODEL_COUNT, "The module already has an OpMemoryModel", related=related)
    if memory_models:
        return
    if context.sections:
        message = "The module has no OpMemoryModel, which belongs after the capabilities, extensions and imports"
    else:
        message = "The file is empty: a module requires at least OpCapability and OpMemoryModel"
    next_run = next((run for run in find_section_runs(context.sections) if run.section > Section.MEMORY_MODEL), None)
    site = context.get_instruction(next_run.start) if next_run else None
    context.report(site, MEMORY_MODEL_COUNT, message)


@rule(_BLOCK_ONLY_DECLARATION_OPS)
def check_block_only_declaration(inst: InstructionView, context: RuleContext) -> None:
    """spirv-val accepts these declarations only in a block, and the specification only at module level."""
    if not inst.is_in_function:
        inst.fail(LAYOUT_ORDER, f"{inst.op} is misplaced: spirv-val accepts it only in a block of a function")
    message = f"{inst.op} belongs with {SECTION_TITLES[Section.DECLARATIONS]}, though spirv-val rejects it there"
    report_violation(context, inst, message, "SPIR-V 2.4")
