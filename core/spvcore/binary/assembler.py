"""Encodes a module as a SPIR-V binary. This is where ids are assigned their numbers."""

import re
import struct
from collections.abc import Iterator
from operator import attrgetter

from ..grammar import Op, Version, get_core_set
from ..model import Instruction, Module, Symbol, TokenSpan, UnresolvedDiagnostic
from ..model.binary_comments import find_binary_header
from ..model.numbering import assign_id_numbers
from ..model.spans import RangeResolver, iter_syntax_diagnostics
from ..support.diagnostics import Code, Error, make_file_error
from ..support.messages import pluralize
from ..syntax.float_formats import ENCODING_WIDTHS
from .header import Header

UNASSEMBLABLE = Code(
    "unassemblable",
    "The text is empty, declares a type or import ambiguously, or uses an opcode that its SPIR-V version lacks. "
    "Unlike other validation errors, these prevent assembly.",
)

_VERSION = re.compile(r"Version:\s*(?:(\d{1,3})\.(\d{1,3})|(0x[0-9a-f]{8}))\b", re.A)


def assemble(module: Module, version: Version | None = None) -> bytes:
    """Return the binary of `module`, which need not be valid. Raise Error if it cannot be encoded."""
    require_assemblable(module, version)
    recorded = find_binary_header(module.source)
    version_word = None if version or not recorded else _read_version_word(module)
    numbers = compute_id_numbers(module)
    largest_id = max(numbers.values(), default=0)
    header = Header.from_version(version or module.settings.version, (largest_id + 1) & 0xFFFFFFFF)
    if recorded:
        bound = recorded.grow_bound(largest_id).bound
        header = header._replace(generator=recorded.generator, bound=bound, schema=recorded.schema)
    if version_word is not None:
        header = header._replace(version_word=version_word)
    words = [*header]
    for inst in module.instructions:
        words += encode_instruction(inst, numbers)
    byte_order = ">" if recorded and recorded.is_big_endian else "<"
    return struct.pack(f"{byte_order}{len(words)}I", *words)


def _read_version_word(module: Module) -> int | None:
    """Return the `; Version:` of the text, even if it is invalid or newer than the target environment allows."""
    comment = module.directives.header
    match = comment and _VERSION.search(comment.text)
    if match is None or match[3]:
        return match and int(match[3], 16)
    version = Version(int(match[1]), int(match[2]))
    return Header.from_version(version, 0).version_word if max(version) <= 0xFF else None


def encode_instruction(inst: Instruction, numbers: dict[Symbol, int]) -> list[int]:
    ids = inst.ids
    return [word if word >= 0 else numbers[ids[~word]] for word in inst.template.encoding]


def compute_id_numbers(module: Module) -> dict[Symbol, int]:
    """Number the ids of `module` in the order of their first occurrence in the binary."""
    symbols = (inst.ids[~word] for inst in module.instructions for word in inst.template.encoding if word < 0)
    return assign_id_numbers(symbols, module.source, module.settings.options.preserve_numeric_ids)


def require_assemblable(module: Module, version: Version | None = None) -> None:
    """Raise the Error that `assemble` would. The text of a binary may have any version, opcodes and declarations."""
    is_binary = find_binary_header(module.source) is not None
    if not module.source.buffer.size:
        raise make_file_error(UNASSEMBLABLE, "The text is empty")
    resolver = RangeResolver(module.source)
    unencodable = (inst for inst in module.instructions if inst.template.is_unencodable)
    unresolved = [
        error for inst in unencodable for error in iter_syntax_diagnostics(inst) if error.code.severity == "error"
    ]
    if not is_binary:
        unresolved += _find_declaration_errors(module)
        unresolved += _find_unavailable_opcodes(module, version or module.settings.version)
    unresolved.sort(key=lambda diagnostic: diagnostic.span.sort_key)
    comment = module.directives.header
    version_line = comment.line if comment and is_binary and _read_version_word(module) is not None else None
    setting_errors = [
        error
        for error in resolver.resolve_directive_errors(module.directives)
        if error.severity == "error" and error.range.start.line != version_line
    ]
    if diagnostics := [*setting_errors, *map(resolver.resolve_diagnostic, unresolved)]:
        raise Error(diagnostics)


def _find_declaration_errors(module: Module) -> Iterator[UnresolvedDiagnostic]:
    """Yield an error for each declaration that makes later literals or extended instructions ambiguous."""
    for symbol in module.symbols.values():
        if symbol.redefinitions and symbol.definition:
            definitions = [inst for inst in (symbol.definition, *symbol.redefinitions) if not _has_raw_result(inst)]
            for is_context_declaration in (attrgetter("declares_type"), _is_import):
                for inst in [*filter(is_context_declaration, definitions)][1:]:
                    yield UnresolvedDiagnostic(
                        UNASSEMBLABLE, f"{symbol.name} is already declared", TokenSpan.from_result(inst)
                    )
    for inst in module.find_by_opcode(Op.TypeInt, Op.TypeFloat):
        has_assignment = inst.template.tokens[1:2] == ("=",)
        if has_assignment and not inst.template.is_unencodable and (message := _find_number_type_error(inst)):
            yield UnresolvedDiagnostic(UNASSEMBLABLE, message, TokenSpan(inst))


def _find_number_type_error(inst: Instruction) -> str | None:
    operands = inst.template.encoding[2:]
    valid_counts = (2,) if inst.op == Op.TypeInt else (1, 2)
    if len(operands) not in valid_counts:
        return f"{inst.op} cannot have {pluralize(len(operands), 'operand word')}"
    if inst.op == Op.TypeInt or len(operands) == 1:
        return None
    encoding = get_core_set().get_kind("FPEncoding").by_value.get(operands[1])
    if encoding is None:
        return f"No FPEncoding has the value {operands[1]}"
    width = ENCODING_WIDTHS.get(encoding.value, operands[0])
    return None if width == operands[0] else f"{encoding.name} is {width} bits wide, but Width is {operands[0]}"


def _find_unavailable_opcodes(module: Module, version: Version) -> Iterator[UnresolvedDiagnostic]:
    """Yield an error for each opcode that is newer than `version`, and that no capability or extension enables."""
    specs = get_core_set().by_name
    for op in module.opcodes & specs.keys():
        capabilities, extensions, min_version, _ = specs[op].requirement
        if not capabilities and not extensions and min_version and min_version > version:
            message = f"{op} needs SPIR-V {min_version}, but this module is {version}"
            for inst in module.find_by_opcode(op):
                # An opcode in raw words assembles in any version.
                if inst.template.tokens[inst.template.opcode_token_index] in specs:
                    yield UnresolvedDiagnostic(UNASSEMBLABLE, message, TokenSpan(inst))


def _has_raw_result(inst: Instruction) -> bool:
    return inst.template.result is not None and inst.template.result.token_index in inst.template.resolved_words


def _is_import(inst: Instruction) -> bool:
    return inst.op == Op.ExtInstImport
