"""The errors for instructions, and extended instruction sets, that have no translation."""

from ...grammar import Op, get_extended_set
from ...model import Instruction, is_debug_or_non_semantic_set
from ...support.diagnostics import Code
from ..errors import UNSUPPORTED_INSTRUCTION, TranslationError, make_malformed_error
from ..opcodes import EXTENDED_OPS, GLSL_SET, get_instruction_key
from ..query import QueryDatabase
from ..unsupported import find_instruction_feature, get_advice

UNKNOWN_SET = Code("wgsl-instruction-set", "The module imports an extended instruction set that has no translation.")


def find_import_error(set_import: Instruction) -> TranslationError | None:
    """Return the error for an OpExtInstImport whose set has no translation."""
    name: str = set_import.operands[0]
    if name == GLSL_SET or is_debug_or_non_semantic_set(get_extended_set(name)):
        return None
    message = f"The extended instruction set {name!r} is not supported in WGSL; use {GLSL_SET} or core instructions"
    return TranslationError(UNKNOWN_SET, message, set_import)


def make_unsupported_error(database: QueryDatabase, inst: Instruction) -> TranslationError:
    """Return the error for an instruction that has no lowering."""
    if inst.op in EXTENDED_OPS:
        set_import = database.find_definition(inst.operands[0])
        if set_import is None or set_import.op != Op.ExtInstImport:
            return make_malformed_error(f"{inst.operands[0].name} is not an imported instruction set")
        if error := find_import_error(set_import):
            return error
    key = get_instruction_key(inst)
    if feature := find_instruction_feature(key, inst):
        return feature.make_error()
    message = f"{key} is not supported in WGSL; {get_advice(key)}"
    return TranslationError(UNSUPPORTED_INSTRUCTION, message)
