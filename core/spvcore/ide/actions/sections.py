"""Edits that put instructions in their section of the module's logical layout."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from ...model import Instruction, Module, Symbol, UnresolvedDiagnostic
from ...model.sections import MODULE_LEVEL_SECTION, MODULE_OR_FUNCTION_LEVEL_OPS, Section
from ...support.diagnostics import Position, Range
from ...syntax.formatter import align_instruction
from ...validation.checks.section_order import LAYOUT_ORDER, find_ordered_runs, find_section_runs
from ..common.edits import TextEdit, get_full_range, get_newline, insert_lines
from ..common.hazards import Hazard
from ..common.ranges import get_name_range, get_text
from ..document import Document

_ALIGNMENT_SAMPLE_SIZE = 8


def add_to_section(
    module: Module, section: Section, statements: Iterable[str], before: Instruction | None = None
) -> TextEdit:
    """Insert `statements` above `before`, or at the end of `section`. They are aligned if the file is."""
    if any(get_name_range(module, inst).start.character for inst in module.instructions[:_ALIGNMENT_SAMPLE_SIZE]):
        statements = map(align_instruction, statements)
    return insert_lines(module, _find_insertion_point(module, section, before), get_newline(module).join(statements))


def move_to_section(module: Module, inst: Instruction, section: Section) -> list[TextEdit]:
    """Move `inst` and the adjacent instructions that belong in `section`, since they share one diagnostic."""
    run = _find_misplaced_run(module, inst, section)
    before = None
    if section == Section.DECLARATIONS:
        users = (find_first_declaration_user(module, moved.result) for moved in run if moved.result)
        before = min({*filter(None, users)} - {*run}, default=None)
    span = get_full_range(module, run[0], run[-1])
    target = _find_insertion_point(module, section, before)
    if span.start <= target <= span.end:
        return []
    return [TextEdit(span, ""), insert_lines(module, target, get_text(module, span))]


def find_first_declaration_user(module: Module, symbol: Symbol) -> Instruction | None:
    users = (inst for inst in symbol.occurrences if inst.function is None and inst.result is not symbol)
    return min((inst for inst in users if _is_declaration(inst)), default=None)


def _is_declaration(inst: Instruction) -> bool:
    """Whether `inst`, which is outside any function, belongs among the types, constants and global variables."""
    return inst.op in MODULE_OR_FUNCTION_LEVEL_OPS or MODULE_LEVEL_SECTION.get(inst.op) == Section.DECLARATIONS


def _find_insertion_point(module: Module, section: Section, before: Instruction | None) -> Position:
    if before:
        return get_full_range(module, before).start
    if earlier := [run for run in find_ordered_runs(find_section_runs(module.sections)) if run.section <= section]:
        last_index = module.sections.rfind(earlier[-1].section, 0, earlier[-1].stop)
        return get_full_range(module, module.instructions[last_index]).end
    return get_full_range(module, module.instructions[0]).start if module.instructions else module.source.buffer.end


def _find_misplaced_run(module: Module, inst: Instruction, section: Section) -> Sequence[Instruction]:
    index = module.source.get_index(inst)
    if module.sections[index] == section:
        run = next(run for run in find_section_runs(module.sections) if run.start <= index < run.stop)
        return module.instructions[run.start : module.sections.rfind(section, run.start, run.stop) + 1]
    return [inst]


def is_misplacement(diagnostic: UnresolvedDiagnostic) -> bool:
    return diagnostic.code is LAYOUT_ORDER and bool(diagnostic.fix_hints)


def has_misplaced_instructions(document: Document) -> bool:
    """Sorting does not fix every misplacement, such as an OpVariable in the wrong scope."""
    if not any(map(is_misplacement, document.analysis.validator.diagnostics)):
        return False
    return any(first > second for first, second in pairwise(_iter_target_sections(document.module)))


def find_blocker(document: Document) -> str | None:
    """Sorting would move lines out of an unclosed string, and renumbers the ids that raw words reference."""
    raw_ids = [Hazard.RAW_ID] if document.hazards.is_id_order_significant else []
    return document.hazards.describe_first([Hazard.UNCLOSED_STRING, *raw_ids])


def sort_sections(module: Module) -> Iterator[TextEdit | None]:
    """Sort stably by section. Comments move with the instruction below them, except at the top of the file."""
    instructions = module.instructions
    target_sections = [*_iter_target_sections(module)]
    order = sorted(range(len(instructions)), key=target_sections.__getitem__)
    if not (moved := [new_index for new_index, old_index in enumerate(order) if new_index != old_index]):
        return
    start, stop = moved[0], moved[-1] + 1
    if start:
        boundaries = [get_full_range(module, instructions[start - 1]).end]
    else:
        boundaries = [get_full_range(module, instructions[0]).start]
    for inst in instructions[start:stop]:
        boundaries.append(get_full_range(module, inst).end)
        yield None
    spans = (Range(boundaries[index - start], boundaries[index - start + 1]) for index in order[start:stop])
    texts = (get_text(module, span) for span in spans)
    sorted_text = "".join(text if text.endswith(("\n", "\r")) else text + get_newline(module) for text in texts)
    yield insert_lines(module, boundaries[0], sorted_text)._replace(range=Range(boundaries[0], boundaries[-1]))


def _iter_target_sections(module: Module) -> Iterator[int]:
    """Yield the section of each instruction. One that has no section of its own inherits the previous one's."""
    target: int = Section.UNORDERED
    for inst, section in zip(module.instructions, module.sections, strict=True):
        if inst.op in MODULE_LEVEL_SECTION:
            target = MODULE_LEVEL_SECTION[inst.op]
        elif section or inst.function:
            target = section or Section.FUNCTIONS
        elif inst.op in MODULE_OR_FUNCTION_LEVEL_OPS:
            target = max(target, Section.DECLARATIONS)
        yield target
