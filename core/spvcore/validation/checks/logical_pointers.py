"""Restrictions on logical pointers.

A *logical pointer* has no numeric address. A *variable pointer* is a logical pointer that is computed at run time.
"""

from collections.abc import Hashable

from ...grammar import Op
from ...grammar.names import StorageClass
from ...support.diagnostics import Code, FixHint
from ..base_context import RuleAborted
from ..views import OperandView, RuleContext
from .pointers import has_logical_pointers

LOGICAL_POINTER = Code(
    "logical-pointer",
    "A logical pointer is used as an ordinary value. It has no numeric address, so it can be selected, stored or "
    "compared only with a variable pointers capability.",
)
VARIABLE_POINTER_OPS = frozenset(
    {Op.Select, Op.Phi, Op.FunctionCall, Op.Load, Op.ConstantNull, Op.PtrAccessChain, Op.UntypedPtrAccessChainKHR}
)
"""The opcodes whose result, if it is a logical pointer, is a variable pointer."""
VARIABLE_POINTER_CAPABILITIES = {
    StorageClass.StorageBuffer: "VariablePointersStorageBuffer",
    StorageClass.Workgroup: "VariablePointers",
}
RELAX_LOGICAL_POINTER_HINT = FixHint("flag", "--relax-logical-pointer")


def are_logical_pointers_restricted(context: RuleContext) -> bool:
    is_relaxed = context.options.relax_logical_pointer or context.options.before_hlsl_legalization
    return not is_relaxed and has_logical_pointers(context)


def check_variable_pointer(site: OperandView, storage: str | None, action: str, cause: Hashable = None) -> None:
    """Require variable pointers into `storage` to be enabled. `action` is a subject and verb: "OpPhi produces"."""
    context = site.context
    capability = VARIABLE_POINTER_CAPABILITIES.get(storage or "")
    if capability and context.has_capability(capability):
        return
    if capability:
        message = f"{action} a variable pointer into {storage}, which requires the capability {capability}"
        fix_hint = FixHint("capability", capability)
    else:
        message = f"{action} a variable pointer, whose storage class must be StorageBuffer or Workgroup, not {storage}"
        fix_hint = RELAX_LOGICAL_POINTER_HINT
    context.report(site, LOGICAL_POINTER, message, fix_hint=fix_hint, cause=cause)
    raise RuleAborted
