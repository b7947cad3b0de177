"""The sections, functions and blocks of a module, as ranges of instructions."""

from collections.abc import Iterator
from typing import NamedTuple

from ...model import Function, Instruction, Module
from ...model.sections import FUNCTION_START_OPS, Section
from ...validation.checks.section_order import find_section_runs


class InstructionRange(NamedTuple):
    """Includes both ends."""

    first: Instruction
    last: Instruction


def iter_sections(module: Module) -> Iterator[tuple[Section, list[Instruction]]]:
    """Yield the module-level sections in text order. One that a misplaced instruction splits occurs twice."""
    for run in find_section_runs(module.sections):
        if run.section < Section.FUNCTIONS:
            stop = module.sections.rfind(run.section, run.start, run.stop) + 1
            yield run.section, module.instructions[run.start : stop]


def list_functions(module: Module) -> list[Function]:
    return [inst.function for inst in module.find_by_opcode(*FUNCTION_START_OPS) if inst.function]


def get_function_range(module: Module, function: Function) -> InstructionRange:
    return InstructionRange(function.header, module.get_cfg(function).end or module.get_body(function)[-1])


def iter_block_ranges(module: Module, function: Function) -> Iterator[InstructionRange]:
    cfg = module.get_cfg(function)
    labels = [block.label for block in cfg.blocks]
    for label, boundary in zip(labels, [*labels[1:], cfg.end], strict=False):
        last = module.get_neighbor(boundary, -1) if boundary else None
        yield InstructionRange(label, last or get_function_range(module, function).last)
