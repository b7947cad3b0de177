"""Strips the debug instructions and the debug extended instruction sets."""

from collections.abc import Iterator

from ...grammar import Op
from ...model import Instruction, Module, is_debug_info_set
from ..actions.source_actions import SourceAction
from ..actions.unused_declarations import iter_removal_steps
from ..common.edits import TextEdit
from ..document import Document
from .shared.effects import DEBUG_OPS
from .shared.refactoring import find_def_use_blocker
from .shared.rewrite import Rewrite

_STRIPPED_OPS = (*DEBUG_OPS, Op.Name, Op.MemberName)
_NON_SEMANTIC_EXTENSION = "SPV_KHR_non_semantic_info"


def _iter_debug_imports(module: Module) -> Iterator[Instruction]:
    imports = module.find_by_opcode(Op.ExtInstImport)
    return (inst for inst in imports if inst.result and is_debug_info_set(inst.result.info.imported_set))


def _has_debug_info(document: Document) -> bool:
    return bool(document.module.count_by_opcode(*_STRIPPED_OPS)) or any(_iter_debug_imports(document.module))


def _compute_edits(module: Module) -> Iterator[TextEdit | None]:
    """OpString stays only where DebugPrintf or the like uses it. Constants that only described the source go too."""
    rewrite = Rewrite(module)
    debug_imports = [*_iter_debug_imports(module)]
    rewrite.deleted.update(module.find_by_opcode(*_STRIPPED_OPS), debug_imports)
    yield from rewrite.detach_deleted_ids()
    operands = [symbol for inst in rewrite.deleted if inst.result for symbol in inst.ids]
    strings = [inst.result for inst in module.find_by_opcode(Op.String) if inst.result]
    yield from iter_removal_steps(operands + strings, rewrite.deleted)
    imports = (inst for inst in module.find_by_opcode(Op.ExtInstImport) if inst not in rewrite.deleted)
    if debug_imports and not any(str(inst.operands[0]).startswith("NonSemantic.") for inst in imports):
        extensions = module.find_by_opcode(Op.Extension)
        rewrite.deleted.update(inst for inst in extensions if inst.operands == [_NON_SEMANTIC_EXTENSION])
    yield from rewrite.iter_edits()


STRIP_DEBUG_INFO = SourceAction(
    "stripDebugInfo", "Strip debug information", _has_debug_info, find_def_use_blocker, _compute_edits
)
