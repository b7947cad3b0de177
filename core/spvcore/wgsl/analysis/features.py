"""Checks what a module declares about itself. A known extension or capability matters only through its uses."""

from collections.abc import Iterator
from functools import cache

from ...grammar import CORE, Op
from ...grammar.names import AddressingModel
from ...model import TokenSpan, UnresolvedDiagnostic
from ...support.diagnostics import Code
from ..query import QueryDatabase, query
from .added_names import find_added_name_users
from .spec_ids import group_by_spec_id
from .unsupported_instructions import find_import_error

UNSUPPORTED_EXTENSION = Code("wgsl-extension", "The module uses an extension or addressing model that WGSL lacks.")
UNUSED_SPEC = Code("wgsl-spec-unused", "--spec names a SpecId that the module does not have.", "warning")

# These add no instruction or enumerant, so the grammar does not list them.
_EXTENSIONS_WITHOUT_SYNTAX = frozenset(
    {"SPV_KHR_non_semantic_info", "SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_int16"}
)


@cache
def _get_known_extensions() -> frozenset[str]:
    enumerants = (enumerant for kind in CORE.kinds.values() for enumerant in kind.by_value.values())
    entries = [*CORE.by_opcode.values(), *enumerants]
    return _EXTENSIONS_WITHOUT_SYNTAX.union(*(entry.requirement.extensions for entry in entries))


@query
def check_module_features(database: QueryDatabase) -> list[UnresolvedDiagnostic]:
    return list(_iter_diagnostics(database))


def _iter_diagnostics(database: QueryDatabase) -> Iterator[UnresolvedDiagnostic]:
    for inst in find_added_name_users(database):
        message = f"This {inst.op} uses a name that only --grammar defines, so its effect cannot be translated"
        yield UnresolvedDiagnostic(UNSUPPORTED_EXTENSION, message, TokenSpan(inst))
    for inst in database.find_by_opcode(Op.ExtInstImport):
        if error := find_import_error(inst):
            yield error.reason.to_diagnostic()
    for inst in database.find_by_opcode(Op.Extension):
        if inst.operands[0] not in _get_known_extensions():
            message = f"The extension {inst.operands[0]!r} is unknown, so its effect cannot be translated; remove it"
            yield UnresolvedDiagnostic(UNSUPPORTED_EXTENSION, message, TokenSpan(inst))
    for inst in database.find_by_opcode(Op.MemoryModel):
        if inst.operands[0] in (AddressingModel.Physical32, AddressingModel.Physical64):
            message = (
                f"The addressing model {inst.operands[0]} is not supported in WGSL; compile for Logical addressing"
            )
            yield UnresolvedDiagnostic(UNSUPPORTED_EXTENSION, message, TokenSpan(inst))
    for spec_id in sorted(
        dict(database.options.spec).keys() - group_by_spec_id(database).keys() - database.fallback_spec_ids
    ):
        message = f"--spec sets SpecId {spec_id}, but no constant has that SpecId"
        yield UnresolvedDiagnostic(UNUSED_SPEC, message, TokenSpan(None))
