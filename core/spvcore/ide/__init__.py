"""Editor features, as functions from a `Document` and positions to plain data.

This is the language server's only interface to the engine, and it has no LSP types. A feature needs an up-to-date
document. Hover, completion, signature help, definitions, highlights and range tokens also accept one that is only
consistent, and then return partial results. A `HostDocument` is a whole file, and has a `Document` for each region.
"""

from ..config.environments import ENVIRONMENTS
from ..diff_texts import IncomparableModule
from ..support.cancellation import Cancelled
from ..support.diagnostics import Range
from ..support.messages import escape_unprintable, pluralize
from ..support.steps import Steps
from ..syntax.buffer import Encoding
from .actions.quick_fixes import QuickFix, iter_quick_fixes
from .actions.settings_comments import set_target_environment
from .actions.source_actions import SourceAction
from .binary_locations import find_binary_location
from .call_hierarchy import CallGroup, FunctionItem, find_function_item, iter_incoming_calls, iter_outgoing_calls
from .cfg_view import format_dot, get_cfg_view
from .code_lenses import iter_lens_anchors
from .common.edits import TextEdit
from .common.markdown import strip_markdown
from .completion import get_completions
from .completion.candidates import CompletionKind
from .diagnostics import (
    DiagnosticReport,
    count_errors,
    get_module_target,
    is_unused_id,
    make_internal_error,
    make_settings_error,
    preload_rules,
)
from .diff_focus import focus_listings
from .diff_view import compare_documents
from .document import Document, OperationRejected, Stream
from .folding import iter_folding_ranges
from .formatting import iter_formatting_edits
from .host_document import HostDocument
from .hover import get_hover
from .id_pinning import pin_id_numbers
from .inlay_hints import iter_inlay_hints
from .navigation import find_definitions, find_type_definitions, iter_highlights, iter_references
from .outline import OutlineItem, OutlineKind, iter_outline
from .outputs import (
    assemble_disassembly,
    assemble_document,
    disassemble_binary,
    iter_translation_steps,
    preload_translator,
    translate_document,
)
from .refactorings import SOURCE_ACTIONS, iter_refactoring_edits, iter_refactorings
from .region_document import RegionDocument
from .rename import find_rename_target, rename_debug_names, rename_id
from .semantic_tokens import TokenSegment, diff_tokens, iter_document_tokens, iter_range_tokens
from .semantic_tokens.styles import TOKEN_MODIFIERS, TOKEN_TYPES
from .signature_help import get_signature_help
from .uses import find_use_lines
from .wgsl_delta import LineShift, WgslSnapshot, diff_wgsl_snapshots, shift_source_map, take_wgsl_snapshot

__all__ = [
    "ENVIRONMENTS",
    "SOURCE_ACTIONS",
    "TOKEN_MODIFIERS",
    "TOKEN_TYPES",
    "CallGroup",
    "Cancelled",
    "CompletionKind",
    "DiagnosticReport",
    "Document",
    "Encoding",
    "FunctionItem",
    "HostDocument",
    "IncomparableModule",
    "LineShift",
    "OperationRejected",
    "OutlineItem",
    "OutlineKind",
    "QuickFix",
    "Range",
    "RegionDocument",
    "SourceAction",
    "Steps",
    "Stream",
    "TextEdit",
    "TokenSegment",
    "WgslSnapshot",
    "assemble_disassembly",
    "assemble_document",
    "compare_documents",
    "count_errors",
    "diff_tokens",
    "diff_wgsl_snapshots",
    "disassemble_binary",
    "escape_unprintable",
    "find_binary_location",
    "find_definitions",
    "find_function_item",
    "find_rename_target",
    "find_type_definitions",
    "find_use_lines",
    "focus_listings",
    "format_dot",
    "get_cfg_view",
    "get_completions",
    "get_hover",
    "get_module_target",
    "get_signature_help",
    "is_unused_id",
    "iter_document_tokens",
    "iter_folding_ranges",
    "iter_formatting_edits",
    "iter_highlights",
    "iter_incoming_calls",
    "iter_inlay_hints",
    "iter_lens_anchors",
    "iter_outgoing_calls",
    "iter_outline",
    "iter_quick_fixes",
    "iter_range_tokens",
    "iter_refactoring_edits",
    "iter_refactorings",
    "iter_references",
    "iter_translation_steps",
    "make_internal_error",
    "make_settings_error",
    "pin_id_numbers",
    "pluralize",
    "preload_rules",
    "preload_translator",
    "rename_debug_names",
    "rename_id",
    "set_target_environment",
    "shift_source_map",
    "strip_markdown",
    "take_wgsl_snapshot",
    "translate_document",
]
