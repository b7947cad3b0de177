"""Completions from the grammar: opcodes, extended instructions, enumerants, and extension and set names."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from ...grammar import EXTENDED_SET_NAMES, Enumerant, InstructionSet, InstructionSpec, Op, OperandSpec, load_grammar
from ...model import Instruction, Module
from ...model.sections import FUNCTION_END_OPS, FUNCTION_START_OPS, MODULE_LEVEL_SECTION, MODULE_OR_FUNCTION_LEVEL_OPS
from ...syntax.expected_operands import SPEC_CONSTANT_OPERATIONS
from ..common.operands import find_imported_set
from ..common.reference import format_operand_label, get_summary, get_trailing_operands
from .candidates import CompletionCandidate, CompletionKind


def complete_opcode(
    module: Module, previous: Instruction | None, *, has_result_id: bool
) -> tuple[CompletionCandidate, ...]:
    """`previous` is the instruction at or above the cursor. `has_result_id` is true after `%id =`."""
    is_in_function = previous is not None and previous.function is not None and previous.op not in FUNCTION_END_OPS
    core = load_grammar(module.grammar_directory).core
    return _list_opcodes(core, module.features.capabilities, is_in_function, has_result_id)


@lru_cache(16)
def _list_opcodes(
    core: InstructionSet, capabilities: frozenset[str], is_in_function: bool, has_result_id: bool
) -> tuple[CompletionCandidate, ...]:
    candidates = []
    for spec in core.by_opcode.values():
        if spec.has_result or not has_result_id:
            is_module_level = spec.name in MODULE_LEVEL_SECTION or spec.name in FUNCTION_START_OPS
            is_misplaced = is_module_level == is_in_function and spec.name not in MODULE_OR_FUNCTION_LEVEL_OPS
            sort_key = f"{is_misplaced:d}{_get_sort_key(spec, capabilities)}"
            snippet = _build_snippet(spec, needs_result_id=spec.has_result and not has_result_id)
            detail = _format_operands(spec)
            candidates.append(
                CompletionCandidate(spec.name, CompletionKind.OPCODE, sort_key, detail, get_summary(spec), snippet)
            )
    return tuple(candidates)


def complete_literal_operand(
    module: Module, inst: Instruction, spec: OperandSpec, prefix: str
) -> Iterable[CompletionCandidate]:
    capabilities = module.features.capabilities
    match spec.kind.name:
        case "LiteralExtInstInteger" if imported_set := find_imported_set(inst):
            return _iter_extended_instructions(imported_set, capabilities)
        case "LiteralSpecConstantOpInteger":
            return (
                CompletionCandidate(name, CompletionKind.OPCODE, name, summary=get_summary(operation))
                for name, operation in SPEC_CONSTANT_OPERATIONS.items()
            )
        case "LiteralString" if inst.op == Op.Extension:
            return _complete_strings(_list_extensions(load_grammar(module.grammar_directory).core))
        case "LiteralString" if inst.op == Op.ExtInstImport:
            return _complete_strings(f"{name}100" if name.endswith("Info.") else name for name in EXTENDED_SET_NAMES)
    return _iter_enumerants(spec, capabilities, prefix.split("|")[:-1])


def _complete_strings(names: Iterable[str]) -> Iterator[CompletionCandidate]:
    return (CompletionCandidate(f'"{name}"', CompletionKind.MODULE, name) for name in names)


def _iter_enumerants(
    spec: OperandSpec, capabilities: frozenset[str], written_bits: list[str]
) -> Iterator[CompletionCandidate]:
    for enumerant in spec.kind.by_value.values():
        if enumerant.name not in written_bits and not (written_bits and enumerant.value == 0):
            candidate = _build_candidate(enumerant, CompletionKind.ENUMERANT, capabilities, None)
            # A capability implies those that it lists, so none is disabled. The lowest values are the most basic.
            yield (
                candidate._replace(sort_key=f"{enumerant.value:010d}") if spec.kind.name == "Capability" else candidate
            )


def _iter_extended_instructions(
    imported_set: InstructionSet, capabilities: frozenset[str]
) -> Iterator[CompletionCandidate]:
    for spec in imported_set.by_opcode.values():
        yield _build_candidate(spec, CompletionKind.FUNCTION, capabilities, get_summary(spec, imported_set))


def _build_candidate(
    entry: InstructionSpec | Enumerant, kind: CompletionKind, capabilities: frozenset[str], summary: str | None
) -> CompletionCandidate:
    sort_key = _get_sort_key(entry, capabilities)
    return CompletionCandidate(entry.name, kind, sort_key, _format_operands(entry), summary, _build_snippet(entry))


@cache
def _list_extensions(core: InstructionSet) -> list[str]:
    requirements = [spec.requirement for spec in core.by_opcode.values()]
    requirements += (enumerant.requirement for kind in core.kinds.values() for enumerant in kind.by_value.values())
    # Non-semantic sets add no opcode or enumerant, so the grammar never names their extension.
    return sorted({"SPV_KHR_non_semantic_info"}.union(*(requirement.extensions for requirement in requirements)))


def _get_sort_key(entry: InstructionSpec | Enumerant, capabilities: frozenset[str]) -> str:
    """Entries that `capabilities` enable sort first, and among those, entries of the core specification."""
    enabling_capabilities, _, version, _ = entry.requirement
    is_disabled = bool(enabling_capabilities) and capabilities.isdisjoint(enabling_capabilities)
    return f"{is_disabled:d}{version is None:d}{entry.name}"


def _format_operands(entry: InstructionSpec | Enumerant) -> str:
    return " ".join(map(format_operand_label, get_trailing_operands(entry)))


def _build_snippet(entry: InstructionSpec | Enumerant, *, needs_result_id: bool = False) -> str | None:
    assignment = ["%${1:result} ="] if needs_result_id else []
    required = [spec for spec in get_trailing_operands(entry) if not spec.quantifier]
    placeholders = [_format_placeholder(spec, number) for number, spec in enumerate(required, 1 + len(assignment))]
    return " ".join([*assignment, entry.name, *placeholders]) if assignment or placeholders else None


def _format_placeholder(spec: OperandSpec, number: int) -> str:
    name = "_".join(re.findall(r"[A-Za-z0-9]+", spec.title))
    if spec.kind.name == "LiteralString":
        return f'"${{{number}:{name}}}"'
    return f"${{{number}:%{name.lower()}}}" if spec.kind.is_id else f"${{{number}:{name}}}"
