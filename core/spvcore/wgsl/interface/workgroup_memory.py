"""Measures workgroup memory as WebGPU does for maxComputeWorkgroupStorageSize."""

from collections.abc import Sequence

from ..ast.declarations import Declaration, PolyfillDeclaration, VariableDeclaration
from ..ast.types import U32, round_up
from .override_values import evaluate_defaults, evaluate_expression

_VARIABLE_ALIGNMENT = 16
_POLYFILL_VARIABLE_SIZES = {"workgroup_uniform_slot": U32.size}
"""The templates that declare a workgroup variable."""


def is_workgroup_variable(declaration: Declaration) -> bool:
    if isinstance(declaration, PolyfillDeclaration):
        return declaration.template in _POLYFILL_VARIABLE_SIZES
    return isinstance(declaration, VariableDeclaration) and declaration.address_space == "workgroup"


def measure_workgroup_variables(declarations: Sequence[Declaration]) -> dict[Declaration, int | None]:
    """Return the bytes that each workgroup variable counts for, or None if its length has no default."""
    sizes: dict[Declaration, int | None] = {}
    defaults = evaluate_defaults(declarations)
    for declaration in declarations:
        match declaration:
            case VariableDeclaration(address_space="workgroup", element_count=count):
                # With an `element_count`, the type is an array of one element.
                length = evaluate_expression(count, defaults) if count else 1
                sizes[declaration] = length and round_up(declaration.type.size * length, _VARIABLE_ALIGNMENT)
            case PolyfillDeclaration(template=template) if template in _POLYFILL_VARIABLE_SIZES:
                sizes[declaration] = round_up(_POLYFILL_VARIABLE_SIZES[template], _VARIABLE_ALIGNMENT)
    return sizes
