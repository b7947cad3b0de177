"""Passes over one function's syntax tree, which turn the direct output of lowering into WGSL that reads well.

Lowering gives every SPIR-V result a local and an assignment of its own, and declares nothing. A pass reads nothing but
its function, so the result is cached with that function's translation.
"""

from ..ast.statements import FunctionBody
from ..globals.names import LocalNames
from .coalescing import coalesce_copies
from .component_stores import merge_component_stores
from .dead_copies import remove_dead_copies
from .declarations import place_declarations
from .inlining import inline_values
from .loops import recover_loop_headers
from .naming import assign_counter_names, assign_temporary_names, assign_value_names, assign_variable_names
from .parallel_assignments import sequence_parallel_assignments
from .promotion import promote_variables
from .returns import restore_early_returns
from .selects import convert_branches_to_selects
from .simplify import simplify_statements
from .uses import count_uses


def run_passes(function: FunctionBody, names: LocalNames) -> None:
    """Rewrite `function` in place into printable WGSL."""
    # First, because the other passes keep the locals that the author named.
    assign_variable_names(function, names)
    # An excerpt does not show every use of its variables.
    if not function.is_excerpt:
        # These two leave fewer stores to each variable, so that promotion can remove more variables.
        merge_component_stores(function)
        convert_branches_to_selects(function)
        promote_variables(function)
    use_counts = count_uses(function)
    if not function.is_excerpt:
        # Before inlining, which depends on the counts.
        remove_dead_copies(function, use_counts)
    inline_values(function, use_counts)
    # Most values are inlined, and need no name.
    assign_value_names(function, names)
    # After inlining, which changes the variables that each assignment reads.
    sequence_parallel_assignments(function)
    if not function.is_excerpt:
        # After inlining, so that a copy has no load between its variables.
        coalesce_copies(function)
        # After coalescing, which removes the copies of the result before the final return.
        restore_early_returns(function)
    # After the last pass that adds, moves or removes a use of a local.
    lifetimes = place_declarations(function)
    simplify_statements(function)
    if lifetimes.loop_end_times:
        # After simplification, which gives the exit test of each loop one form.
        recover_loop_headers(function, lifetimes)
        assign_counter_names(function, names)
    # Last, so that only the temporaries that remain take a number.
    assign_temporary_names(function, names, lifetimes)
