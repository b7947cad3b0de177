"""The hover of an id."""

from collections.abc import Iterator

from ...model import SPEC_CONSTANT_OPS, Instruction, Module, Symbol, Type
from ...model.type_text import abbreviate_type
from ..common.descriptions import format_constant_value, format_decoration, get_debug_name
from ..common.markdown import Property, format_code, format_code_block, format_code_list, format_properties
from ..common.ranges import get_start_line, get_text, get_token_range
from ..document import Document
from .instructions import describe_encoding, format_wgsl_preview
from .layout_table import format_layout_table
from .source_lines import format_source_line

MAX_DEFINITION_LENGTH = 300


def describe_id(document: Document, symbol: Symbol) -> list[str | None]:
    """Return the paragraphs of the hover of `symbol`."""
    module = document.module
    if (inst := symbol.definition) is None:
        return [f"{format_code(symbol)} is not defined"] if document.can_translate else []
    value = format_constant_value(symbol)
    decorations = (decoration for decoration in symbol.decorations if decoration.member is None)
    wgsl_name = document.analysis.translator.get_name(symbol) if document.can_translate else None
    debug_name = get_debug_name(symbol)
    properties = [
        ("Type", symbol.type and _format_type_and_id(symbol.declared_type or symbol.type)),
        ("Default" if inst.op in SPEC_CONSTANT_OPS else "Value", value and format_code(value)),
        ("Decorations", format_code_list(map(format_decoration, decorations))),
        ("WGSL name", wgsl_name and format_code(wgsl_name)),
        ("Debug name", debug_name and debug_name != symbol.name[1:] and format_code(debug_name)),
        *(() if document.is_fragment else _iter_block_properties(module, inst)),
        *describe_encoding(document, inst, symbol),
    ]
    wgsl = format_wgsl_preview(document, inst)
    table = None if document.is_fragment else format_layout_table(module, symbol)
    return [
        # The WGSL of a struct has a line for each member, which would push the table out of a hover's visible part.
        *((table, wgsl) if symbol.declared_type.is_struct else (wgsl, table)),
        format_properties(properties),
        _format_definition(document, inst),
        format_source_line(module, inst),
    ]


def _format_type_and_id(type: Type) -> str:
    text = abbreviate_type(type)
    return format_code(text) if text == type.name else f"{format_code(text)} ({format_code(type.name)})"


def _format_definition(document: Document, inst: Instruction) -> str:
    module = document.module
    text = get_text(module, get_token_range(module, inst, inst))
    if len(text) > MAX_DEFINITION_LENGTH:
        text = text[:MAX_DEFINITION_LENGTH] + " …"
    return f"Defined on {document.get_line_label(get_start_line(module, inst))}:\n{format_code_block(text, 'spvasm')}"


def _iter_block_properties(module: Module, label: Instruction) -> Iterator[Property]:
    block = label.block
    if block is None or block.label is not label or label.function is None or not module.is_up_to_date:
        return
    cfg = module.get_cfg(label.function)
    no_predecessors = "none (entry block)" if block is cfg.blocks[0] else "none"
    yield "Predecessors", format_code_list(block.predecessors) or no_predecessors
    yield "Successors", format_code_list(block.successors)
    yield "Reachable", None if block.is_reachable else "no"
    if not cfg.is_well_formed:
        return
    constructs = cfg.constructs
    if construct := constructs.innermost.get(block):
        if construct.header is block:
            role = f"heads the {construct.kind} construct"
        else:
            relation = "begins" if construct.entry is block else "in"
            role = f"{relation} the {construct.kind} construct of {format_code(construct.header)}"
        yield "Construct", f"{role}, which merges at {format_code(construct.merge)}"
    if (header := constructs.dominators.get(block)) and cfg.get_merge_block(header) is block:
        yield "Merge block of", format_code(header)
