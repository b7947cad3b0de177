"""Scans over the instructions that precede or follow an instruction in the text."""

from collections.abc import Callable, Iterable, Iterator

from ...model import is_debug_info_set
from ..views import InstructionView


def iter_following(inst: InstructionView) -> Iterator[InstructionView]:
    while following := inst.next:
        inst = following
        yield inst


def iter_preceding(inst: InstructionView) -> Iterator[InstructionView]:
    while preceding := inst.previous:
        inst = preceding
        yield inst


def find_first_unskipped(
    instructions: Iterable[InstructionView], is_skipped: Callable[[InstructionView], object]
) -> InstructionView | None:
    return next((inst for inst in instructions if not is_skipped(inst)), None)


def is_debug_info(inst: InstructionView) -> bool:
    return is_debug_info_set(inst.imported_set)
